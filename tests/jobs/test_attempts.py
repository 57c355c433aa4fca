import pytest
from sqlalchemy import insert, select

from casetrace.jobs.attempt import Superseded, begin_attempt
from casetrace.jobs.child import succeed
from casetrace.jobs.folders import input_folder, keep_as_input
from casetrace.jobs.tables import Job
from casetrace.runs import tables  # noqa: F401  (defines the kind "run")


@pytest.fixture(autouse=True)
def queued_job(database):
    with database.write() as session:
        session.execute(insert(Job), [{"id": "job", "kind": "run"}])


def test_only_the_newest_attempt_can_end_a_job(settings, database):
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


def test_a_job_keeps_its_input_through_stops_and_crashes_until_it_ends(
    settings, database, tmp_path
):
    original = tmp_path / "original" / "weights"
    original.parent.mkdir()
    original.write_text("trained")
    keep_as_input(settings, "job", original.parent)
    original.unlink()

    stopped = begin_attempt(settings, database, "job")
    stopped.put_back()
    stopped.remove_unused_files()
    crashed = begin_attempt(settings, database, "job")
    crashed.folder.mkdir()
    last = begin_attempt(settings, database, "job")
    assert not crashed.folder.exists()
    crashed.remove_unused_files()  # its worker was only taken for dead
    assert (input_folder(settings, "job") / "weights").read_text() == "trained"

    last.fail("crashed", "The end.")
    last.remove_unused_files()
    assert not last.folder.parent.exists()
