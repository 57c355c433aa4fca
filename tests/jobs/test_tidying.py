"""Which of the jobs' files a worker's upkeep removes."""

import os

from sqlalchemy import delete, update

from casetrace.corpora.tables import Corpus
from casetrace.jobs.leftovers import remove_leftovers
from casetrace.jobs.tables import Job
from casetrace.runs.service import prune_models


def give_files(site, job_id, *folders):
    for folder in folders:
        (site.files_of(job_id) / folder).mkdir(parents=True)
    return job_id


def files(site):
    return {job.name: {each.name for each in job.iterdir()} for job in site.data_dir.glob("jobs/*")}


def change(database, job_id, **values):
    with database.write() as session:
        session.execute(update(Job).filter_by(id=job_id).values(values))


def test_only_files_that_no_job_can_want_are_removed(site, settings, database, queue, queue_run):
    running, succeeded, failed, deleted = (
        give_files(site, queue_run(), "input", "1", "2") for _ in range(4)
    )
    for job_id, status in [(running, "running"), (succeeded, "succeeded"), (failed, "failed")]:
        change(database, job_id, status=status, attempt=2)
    with database.write() as session:
        session.execute(delete(Job).filter_by(id=deleted))
    give_files(site, "being-stored", "input")
    for old in (give_files(site, "never-stored", "input"), give_files(site, "foreign", "1")):
        os.utime(site.files_of(old), (0, 0))

    remove_leftovers(settings, database, queue)
    assert files(site) == {
        running: {"input", "1", "2"},
        succeeded: {"2"},
        "being-stored": {"input"},
        "foreign": {"1"},
    }


def test_the_latest_runs_and_the_active_one_keep_their_models(site, database, queue_run):
    active, old, *latest, running = runs = [give_files(site, queue_run(), "1") for _ in range(5)]
    for run in (active, old, *latest):
        change(database, run, status="succeeded")
    with database.write() as session:
        session.execute(update(Corpus).values(active_run_id=active))

    prune_models(site.settings(), database)
    assert files(site).keys() == set(runs)
    prune_models(site.settings(kept_run_models=2), database)
    assert files(site).keys() == {active, *latest, running}
