"""Prometheus metrics. Those of requests are this process's own."""

from functools import partial
from typing import cast

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)

from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.disk_space import free_bytes
from casetrace.monitoring.database_metrics import DatabaseCollector
from casetrace.web.guards import NO_CORPUS, reads

_MEDIA_TYPE = "text/plain; version=0.0.4; charset=utf-8"
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)

router = APIRouter(tags=["health"])


class Metrics:
    def __init__(self, settings: Settings, database: Database) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.registry.register(DatabaseCollector(settings, database))
        self.requests_under_way = Gauge(
            "casetrace_requests_under_way", "Requests being answered.", registry=self.registry
        )
        free = Gauge(
            "casetrace_free_bytes", "Free room on the data folder's disk.", registry=self.registry
        )
        free.set_function(partial(free_bytes, settings.data_dir))
        self._requests = Counter(
            "casetrace_requests",
            "Requests answered.",
            ["operation", "status"],
            registry=self.registry,
        )
        self._seconds = Histogram(
            "casetrace_request_seconds",
            "Time to answer a request, with its ?wait=.",
            ["operation"],
            buckets=_BUCKETS,
            registry=self.registry,
        )

    def count_request(self, operation: str, status: int, seconds: float) -> None:
        self._requests.labels(operation, status).inc()
        self._seconds.labels(operation).observe(seconds)


@router.get("/metrics", dependencies=reads(NO_CORPUS), response_class=PlainTextResponse)
def get_service_metrics(request: Request) -> Response:
    """Requests, queue depth and run times, in Prometheus's text format."""
    registry = cast(Metrics, request.app.state.metrics).registry
    return Response(generate_latest(registry), media_type=_MEDIA_TYPE)
