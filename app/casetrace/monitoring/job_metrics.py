"""The metrics of jobs and workers. They are read from the database, so they cover every host."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import timedelta
from itertools import product
from typing import get_args

import numpy as np
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from casetrace.core.settings import Settings
from casetrace.core.times import now
from casetrace.db.database import Database
from casetrace.db.outages import DATABASE_ERRORS
from casetrace.jobs.liveness import live_devices
from casetrace.jobs.queue import QUEUE_OF_DEVICE
from casetrace.jobs.tables import UNFINISHED, Job, Status
from casetrace.workflows.tasks import TASKS

_ENDINGS = [status for status in get_args(Status) if status not in UNFINISHED]
_QUANTILES = (0.5, 0.95, 1.0)


class JobCollector(Collector):
    def __init__(self, settings: Settings, database: Database) -> None:
        self._settings, self._database = settings, database

    def collect(self) -> Iterator[Metric]:
        try:
            with self._database.read() as session:
                found = [*_unfinished(session), *_last_day(session), self._workers(session)]
        except DATABASE_ERRORS:
            found = []
        yield GaugeMetricFamily("casetrace_database_up", "1 if it answers.", int(bool(found)))
        yield from found

    def _workers(self, session: Session) -> Metric:
        alive = _gauge("worker_up", "1 if a living worker has this device.", "device")
        devices = live_devices(session, self._settings)
        for device in QUEUE_OF_DEVICE:
            alive.add_metric([device], int(device in devices))
        return alive


def _unfinished(session: Session) -> Iterator[Metric]:
    query = (
        select(Job.kind, Job.status, func.count(), func.min(Job.created_at))
        .where(Job.status.in_(UNFINISHED))
        .group_by(Job.kind, Job.status)
    )
    rows = session.execute(query)
    groups = {(kind, status): (count, oldest) for kind, status, count, oldest in rows}
    jobs = _gauge("jobs", "Jobs that are queued or running.", "kind", "status")
    waited = _gauge("oldest_queued_job_seconds", "The age of the oldest queued job.", "kind")
    for kind, status in product(TASKS, UNFINISHED):
        count, oldest = groups.get((kind, status), (0, None))
        jobs.add_metric([kind, status], count)
        if status == "queued":
            waited.add_metric([kind], (now() - oldest).total_seconds() if oldest else 0)
    yield from (jobs, waited)


def _last_day(session: Session) -> Iterator[Metric]:
    query = select(Job.kind, Job.status, Job.started_at, Job.finished_at)
    counts: Counter[tuple[str, str]] = Counter()
    seconds = defaultdict(list)
    for kind, status, started, finished in session.execute(
        query.where(Job.finished_at >= now() - timedelta(days=1))
    ):
        counts[kind, status] += 1
        if status == "succeeded" and started and finished:
            seconds[kind].append((finished - started).total_seconds())
    ended = _gauge("jobs_ended", "Jobs that ended in the last 24 hours.", "kind", "status")
    for kind, status in product(TASKS, _ENDINGS):
        ended.add_metric([kind, status], counts[kind, status])
    times = _gauge(
        "job_seconds", "Run times of jobs that succeeded in the last 24 hours.", "kind", "quantile"
    )
    for kind, quantile in product(seconds, _QUANTILES):
        times.add_metric([kind, f"{quantile:g}"], float(np.quantile(seconds[kind], quantile)))
    yield from (ended, times)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"casetrace_{name}", meaning, labels=labels)
