import pytest
from sqlalchemy import insert, select

from casetrace.jobs.attempt import Superseded, begin_attempt
from casetrace.jobs.child import succeed
from casetrace.jobs.tables import Job
from casetrace.migration import open_migrated
from casetrace.runs import tables  # noqa: F401  (defines the kind "run")
from casetrace.settings import Settings


def test_only_the_newest_attempt_can_end_a_job(site):
    settings = Settings(data_dir=site.data_dir, database_url=site.database_url)
    database = open_migrated(settings)
    with database.write() as session:
        session.execute(insert(Job), [{"id": "job", "kind": "run"}])
    old, new = (begin_attempt(settings, database, "job") for _ in range(2))
    for attempt in (old, new):
        attempt.folder.mkdir(parents=True)

    assert (old.is_current(), new.is_current()) == (False, True)
    old.fail("crashed", "Too late to matter.")
    with pytest.raises(Superseded), database.write() as session:
        succeed(old, session)
    with database.write() as session:
        succeed(new, session)
        assert session.execute(select(Job.status, Job.error)).one() == ("succeeded", None)

    assert begin_attempt(settings, database, "job") is None
    for attempt in (old, new):
        attempt.remove_unused_files()
    assert (old.folder.exists(), new.folder.exists()) == (False, True)
