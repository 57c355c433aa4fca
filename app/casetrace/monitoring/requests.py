"""Gives each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
import uuid

import structlog
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casetrace.monitoring.metrics import Metrics
from casetrace.web.guards import GRANT
from casetrace.web.urls import HEALTH_PATHS, route_path

REQUEST_ID_HEADER = "X-Request-ID"

_USABLE_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_JOB_PATH = re.compile(r"/v1/(?:runs|imports|purges)/([0-9a-f]{32})\b")
_LONGEST_PATH = 300

logger = logging.getLogger(__name__)


class RequestRecorder:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        given = Headers(scope=scope).get(REQUEST_ID_HEADER, "")
        request_id = given if _USABLE_ID.fullmatch(given) else uuid.uuid4().hex
        status, location = 500, ""

        async def send_with_id(message: Message) -> None:
            nonlocal status, location
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers[REQUEST_ID_HEADER] = request_id
                status, location = message["status"], headers.get("location", "")
            await send(message)

        started = time.perf_counter()
        with (
            structlog.contextvars.bound_contextvars(request_id=request_id),
            self._metrics.requests_under_way.track_inprogress(),
        ):
            try:
                await self._app(scope, receive, send_with_id)
            finally:
                self._record(scope, status, location, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, location: str, seconds: float) -> None:
        """Neither the query nor the error's detail is logged, as both may quote a document."""
        path = route_path(scope)
        operation = getattr(scope.get("route"), "name", None) or "none"
        self._metrics.count_request(operation, status, seconds)
        job = _JOB_PATH.match(location or path)
        fields = {
            "method": scope["method"],
            "path": path[:_LONGEST_PATH],
            "operation": operation,
            "status": status,
            "milliseconds": round(seconds * 1000, 1),
            "client": scope["client"] and scope["client"][0],
            "key": scope[GRANT].key_name if GRANT in scope else None,
            "run_id": job and job[1],
        }
        is_routine = path in HEALTH_PATHS and status == 200
        logger.log(
            logging.DEBUG if is_routine else logging.INFO,
            "request",
            extra={name: value for name, value in fields.items() if value is not None},
        )
