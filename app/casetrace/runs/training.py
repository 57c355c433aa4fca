"""The work of a run, as done in its child process."""

from functools import partial
from typing import Any

from casetrace.cases.activation import Activation
from casetrace.errors import Invalid
from casetrace.jobs.attempt import Attempt
from casetrace.jobs.child import ProgressWriter, succeed
from casetrace.outages import patiently
from casetrace.runs import service
from casetrace.runs.matcher_input import message_for_users, params_for_library
from casetrace.runs.methods import build_clusterer, measure
from casetrace.runs.recording import record_result, verdicts_of
from casetrace.runs.schemas import Metrics
from casetrace.runs.snapshot import Snapshot, fix_documents, read_snapshot
from casetrace_models import Clusterer, ClusteringError


def train(attempt: Attempt) -> None:
    database, report = attempt.database, ProgressWriter(attempt)
    with database.write() as session:
        run = service.lock_run(session, attempt.job_id)
        attempt.update(session, stage="loading")
        fix_documents(session, run, attempt.settings)
        corpus = run.corpus
    with database.read() as session:
        snapshot = read_snapshot(session, run)

    clusterer = build_clusterer(
        run.method,
        preset=run.preset,
        n_clusters=run.requested_n_clusters,
        granularity=run.granularity,
        seed=run.seed,
        device=run.requested_device,
        params=params_for_library(attempt.settings, run),
        stop_words=corpus.stop_words,
        user_words=corpus.user_words,
    )
    try:
        clusterer.fit(snapshot.documents, progress=report.fitting)
    except ClusteringError as error:
        detail = message_for_users(attempt.settings, run, str(error))
        raise Invalid("clustering_failed", detail) from error

    report.saving()
    metrics = measure(clusterer, snapshot.labels)
    clusterer.save(attempt.model_folder)
    # Once more from here, and not from the start, if the database is away just now.
    patiently(partial(_store, attempt, snapshot, clusterer, metrics))


def _store(attempt: Attempt, snapshot: Snapshot, fitted: Clusterer[Any], metrics: Metrics) -> None:
    database, activation = attempt.database, Activation(verdicts_of(snapshot, fitted))
    with database.read() as session:
        is_wanted = service.should_activate(session, service.get_run(session, attempt.job_id))
    if is_wanted:
        ProgressWriter(attempt)("activating", 0.99)
        activation.rehearse(database, attempt.job_id)
    with database.write() as session:
        run = service.lock_run(session, attempt.job_id)
        attempt.update(session, stage="saving")  # a commit whose answer was lost ends it here
        record_result(session, run, snapshot, fitted, metrics)
        succeed(attempt, session)
        if service.should_activate(session, run):
            activation.apply(session, run)
