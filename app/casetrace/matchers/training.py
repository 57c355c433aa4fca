"""The training of a matcher, as done in its child process."""

import dataclasses
from functools import partial

from sqlalchemy import select

import casetrace_models
from casetrace.core.errors import Invalid, from_library
from casetrace.db.outages import retry_during_outage
from casetrace.jobs.attempt import Attempt
from casetrace.jobs.child import ProgressWriter, succeed
from casetrace.matchers.service import build_matcher
from casetrace.matchers.sources import read_cases, read_pairs
from casetrace.matchers.tables import Matcher


def train_matcher(attempt: Attempt) -> None:
    database, report = attempt.database, ProgressWriter(attempt)
    with database.write() as session:
        attempt.update(session, stage="loading")
        matcher = session.scalars(select(Matcher).filter_by(id=attempt.job_id)).one()

    model = build_matcher(
        preset=matcher.preset,
        seed=matcher.seed,
        device=matcher.requested_device,
        params=matcher.requested_params,
    )
    # Deleting a source ends the job, so what is read after that is never stored.
    try:
        if matcher.run_id:
            with database.read() as session:
                documents, clusters = read_cases(session, matcher.run_id)
            model.fit_cases(documents, clusters, progress=report.fitting)
        else:
            with database.read() as session:
                pairs = read_pairs(session, matcher.pair_sets)
            model.fit(pairs["train"], pairs["dev"], pairs["test"], progress=report.fitting)
    except casetrace_models.ClusteringError as error:
        raise Invalid("training_failed", from_library(error)) from error

    report.saving()
    model.save(attempt.model_folder)
    # Once more from here, and not from the start, if the database is away just now.
    retry_during_outage(partial(_store, attempt, matcher.key, model))


def _store(attempt: Attempt, matcher_key: int, model: casetrace_models.Matcher) -> None:
    with attempt.database.write() as session:
        succeed(attempt, session)
        matcher = session.get_one(Matcher, matcher_key)
        matcher.params, matcher.device = dataclasses.asdict(model.params), model.device_
        matcher.threshold, matcher.metrics = model.threshold_, model.metrics_
        matcher.pair_counts = model.pair_counts_
        matcher.stage_seconds, matcher.loss_history = model.stage_seconds_, model.loss_history_
