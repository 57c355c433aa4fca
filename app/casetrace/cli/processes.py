"""The two long-lived processes: the server and the lone worker."""

import atexit
import gc
import logging
import signal
import socket
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from types import FrameType

import uvicorn
from fastapi import FastAPI

from casetrace import __version__
from casetrace.api import create_app
from casetrace.cases.placement.indexes import Indexes
from casetrace.channels import Channel, open_channels
from casetrace.cli.job_progress import telling_of_jobs
from casetrace.core.errors import SetupError
from casetrace.core.logs import configure_logs, is_plain
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.migration import open_migrated
from casetrace.demo import WaitForDemo, start_demo
from casetrace.jobs.launcher import Launcher
from casetrace.jobs.queue import Queue
from casetrace.jobs.worker import Worker
from casetrace.keys.authentication import is_loopback
from casetrace.keys.keyring import Keyring
from casetrace.watches.delivery import Courier
from casetrace.web.dependencies import Resources
from casetrace.web.uploads import remove_abandoned_uploads
from casetrace.web.write_queues import WriteQueues
from casetrace.workflows.upkeep import Upkeep

_SECONDS_TO_FINISH_REQUESTS = 10

logger = logging.getLogger(__name__)


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, resources: Resources, host: str, port: int) -> None:
        config = uvicorn.Config(
            app,
            host,
            port,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # it would show the query, which may quote a document
            timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
        )
        super().__init__(config)
        self._resources = resources

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if is_plain(self._resources.settings):  # other logs have uvicorn's line
            host, port = self.config.host, self.servers[0].sockets[0].getsockname()[1]
            address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
            logger.info("casetrace %s is running on %s (Ctrl-C stops it)", __version__, address)
            logger.info("Open that address for the console, or %s/docs for the API.", address)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._resources.stopping.set()  # so that requests with ?wait= answer now
        super().handle_exit(sig, frame)


def serve(settings: Settings, host: str, port: int, cpu: Launcher | None, *, demo: bool) -> None:
    """Without a launcher for the CPU's jobs, it has no worker."""
    _check_address(host, port)
    database = _start_process(settings)
    channels = open_channels(settings)
    keyring = Keyring(settings, database)
    if not keyring.last_read.has_had_key and not is_loopback(host):
        _check_may_be_open(settings, host)
    remove_abandoned_uploads(settings)
    queue, indexes = Queue(settings, database), Indexes(settings, database)
    resources = Resources(settings, database, queue, WriteQueues(settings), threading.Event())
    app = create_app(resources, keyring, indexes, channels)
    worker = _worker(settings, database, queue, indexes, channels, cpu) if cpu else nullcontext()
    with _job_progress(settings, database), worker:
        if demo:
            preparation = start_demo(settings, database, queue)
            if cpu:  # or its jobs may wait for hours
                app.add_middleware(WaitForDemo, preparation, resources.stopping)
        _Server(app, resources, host, port).run()


def work(settings: Settings, cpu: Launcher) -> None:
    database = _start_process(settings)
    channels = open_channels(settings)
    queue, indexes = Queue(settings, database), Indexes(settings, database)
    worker = _worker(settings, database, queue, indexes, channels, cpu)
    with _job_progress(settings, database), worker:
        while True:
            signal.pause()


def _check_may_be_open(settings: Settings, host: str) -> None:
    if not settings.allow_no_key:
        raise SetupError(
            f"Listening on {host!r} with no key would open the service to other machines. "
            "Set CASETRACE_API_KEY, run `casetrace keys create NAME`, or use --host 127.0.0.1. "
            "If something else guards it, set CASETRACE_ALLOW_NO_KEY=true."
        )
    logger.warning("There is no key: whoever reaches this port can read and delete everything.")


def _check_address(host: str, port: int) -> None:
    """Uvicorn would find out only after the worker has started and taken a job."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise SetupError(
            f"Cannot listen: {error.strerror}. Choose another --port or --host."
        ) from None


def _job_progress(settings: Settings, database: Database) -> AbstractContextManager[None]:
    return telling_of_jobs(database) if is_plain(settings) else nullcontext()


@contextmanager
def _worker(
    settings: Settings,
    database: Database,
    queue: Queue,
    indexes: Indexes,
    channels: Mapping[str, Channel],
    cpu: Launcher,
) -> Iterator[None]:
    with (
        Worker(settings, database, queue, cpu).running(),
        Upkeep(settings, database, queue, indexes).running(),
        Courier(database, channels).running(),
    ):
        yield


def _start_process(settings: Settings) -> Database:
    configure_logs(settings)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, _stop)
    database = open_migrated(settings)
    atexit.register(gc.freeze)  # or Python takes a second to walk every object on its way out
    atexit.register(database.clear_log)  # as closing the connections would, which that skips
    return database


def _stop(_signal: int, _frame: FrameType | None) -> None:
    """Exits by an exception, so that the worker puts its job back. Once: a second would cut in."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    sys.exit(0)
