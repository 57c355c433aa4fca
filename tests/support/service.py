"""Real casetrace processes for tests, and a client that speaks to them over HTTP."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import quote, unquote

import httpx
import psutil
import psycopg
from sqlalchemy import make_url, select

from casetrace.core.settings import Settings
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.db.tables import Table
from casetrace.jobs.attempt import begin_attempt
from casetrace.jobs.child import carry_out
from casetrace.jobs.tables import Job
from casetrace.matchers.schemas import MatcherCreate
from casetrace.matchers.service import get_matcher
from casetrace.matchers.starting import start_matcher
from casetrace.matchers.tables import Matcher
from casetrace.runs.schemas import RunCreate
from casetrace.runs.service import lock_run
from casetrace.workflows.run_starting import start_run
from casetrace.workflows.tasks import TASKS
from tests.support.forking import ForkedCommand

COMMAND = str(Path(sys.executable).with_name("casetrace"))
POSTGRES_URL = os.environ.get("CASETRACE_TEST_POSTGRES_URL")
PATIENCE_SECONDS = 240  # only a failing test waits this long


def eventually(check, pause=0.05):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := check()):
        assert time.monotonic() < deadline, "The awaited state never came."
        time.sleep(pause)
    return value


def problem(response, status, code):
    """Check that the response is this refusal, and return its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    body = response.json()
    assert (body["status"], body["code"]) == (status, code), body
    return body["detail"]


def name_in(path):
    """The name or id that a resource's path ends in."""
    return unquote(path.rpartition("/")[2])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def counts(result):
    """An import's created, updated, unchanged and skipped rows, checked to be all of them."""
    numbers = tuple(result[name] for name in ("created", "updated", "unchanged", "skipped"))
    assert sum(numbers) == result["rows"]
    return numbers


def _as_text(value):
    return value.decode(errors="ignore") if isinstance(value, bytes) else str(value)


class Client(httpx.Client):
    def __init__(self, **options):
        super().__init__(verify=False, **options)  # there is no TLS, and certificates load slowly

    def send_json(self, path, body, method="POST", **options):
        """Unlike `json=`, lets NaN and lone surrogates through."""
        headers = {"content-type": "application/json"} | options.pop("headers", {})
        return self.request(method, path, content=json.dumps(body), headers=headers, **options)

    def read(self, path, **params):
        response = self.get(path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def read_all(self, path, **params):
        page = self.read(path, **params)
        items = page["items"]
        while page["next_cursor"]:
            page = self.read(path, **params, cursor=page["next_cursor"])
            items += page["items"]
        return items

    def new_corpus(self, documents=(), **fields):
        """Returns the corpus's path."""
        name = uuid.uuid4().hex
        response = self.post("/v1/corpora", json={"name": name, **fields})
        assert response.status_code == 201, response.text
        if documents:
            self.add(f"/v1/corpora/{name}", documents)
        return f"/v1/corpora/{name}"

    def add(self, corpus, documents, **params):
        response = self.send_json(f"{corpus}/documents", {"documents": documents}, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def start_run(self, corpus, **request):
        """Returns the run's path. The method is `graph`, which needs no torch, unless given."""
        response = self.post(f"{corpus}/runs", json={"method": "graph"} | request)
        assert response.status_code == 202, response.text
        return response.headers["location"]

    def finish(self, run, status="succeeded"):
        body = self.read(run, wait=PATIENCE_SECONDS)
        assert body["status"] == status, body
        return body

    def train(self, corpus, **request):
        run = self.start_run(corpus, **request)
        self.finish(run)
        return run

    def upload(self, destination, content, name="posts.csv", params=None, headers=None, **fields):
        """`destination` is the path of a corpus or a pair set."""
        files = {"file": (name, content)}
        path = f"{destination}/imports"
        return self.post(path, files=files, data=fields, params=params, headers=headers)

    def start_import(self, *arguments, **options):
        """Returns the import's path."""
        response = self.upload(*arguments, **options)
        assert response.status_code == 202, response.text
        return response.headers["location"]

    def import_file(self, *arguments, **options):
        """Returns the result."""
        return self.finish(self.start_import(*arguments, **options))["result"]

    def new_pair_set(self, pairs=()):
        """Returns the set's path."""
        name = uuid.uuid4().hex
        assert self.post("/v1/pair-sets", json={"name": name}).status_code == 201
        self.add_pairs(f"/v1/pair-sets/{name}", list(pairs))
        return f"/v1/pair-sets/{name}"

    def add_pairs(self, pair_set, pairs):
        response = self.post(f"{pair_set}/pairs", json={"pairs": pairs})
        assert response.status_code == 200, response.text
        return response.json()

    def start_matcher(self, source, **request):
        """Returns the matcher's path. `source` is the path of a pair set or a corpus."""
        name = name_in(source)
        request |= {"corpus": name} if "/corpora/" in source else {"pair_sets": [name]}
        response = self.post("/v1/matchers", json={"name": uuid.uuid4().hex} | request)
        assert response.status_code == 202, response.text
        return response.headers["location"]

    def try_scoring(self, matcher, *pairs):
        body = {"pairs": [{"text_a": text_a, "text_b": text_b} for text_a, text_b in pairs]}
        return self.send_json(f"{matcher}/score", body)

    def score(self, matcher, *pairs):
        response = self.try_scoring(matcher, *pairs)
        assert response.status_code == 200, response.text
        return response.json()["items"]

    def clusters_by_id(self, run):
        return {row["document_id"]: row["cluster"] for row in self.read_all(f"{run}/assignments")}


class Process:
    def __init__(self, arguments, environment, log, program=None):
        """Without a `program` to run, it is a forked `casetrace`."""
        self.log = log
        if program is None:
            self.popen = ForkedCommand(arguments, environment, log)
            return
        with log.open("w") as output:
            self.popen = subprocess.Popen(
                [program, *arguments], env=environment, stdout=output, stderr=subprocess.STDOUT
            )

    def wait_for_log(self, pattern):
        def found():
            assert self.popen.poll() is None, self.log.read_text()
            return re.search(pattern, self.log.read_text())

        return eventually(found, pause=0.1)

    def find_child(self, run):
        for child in psutil.Process(self.popen.pid).children():
            with contextlib.suppress(psutil.Error):
                if name_in(run) in child.cmdline():
                    return child
        return None

    def child_of(self, run):
        """The process that is training a run, as soon as there is one."""
        return eventually(lambda: self.find_child(run))

    def hold(self, run):
        """Freeze a run's process while it starts up, so that the run lasts as long as needed."""
        child = self.child_of(run)
        child.suspend()
        return child

    def stop(self):
        self.popen.terminate()
        try:
            return self.popen.wait(PATIENCE_SECONDS)
        finally:
            self.kill()  # one that hangs must not outlive the tests

    def kill(self):
        self.popen.kill()
        self.popen.wait()


class _NoQueue:
    """Stores a job where no worker will look for it."""

    def add(self, session, job, _lane):
        session.add(job)
        session.flush()


class Site:
    """One data folder and database, and the processes started on them."""

    def __init__(self, folder, database_url=None):
        self.folder = folder
        self.data_dir = folder / "data"
        self.database_url = database_url
        self._processes = []
        self._database = None

    def environment(self, **settings):
        settings = {"data_dir": self.data_dir, "database_url": self.database_url or ""} | settings
        # Most servers would load torch in vain, and `hold` needs the time of a job's imports.
        settings.setdefault("preload_training", False)
        return (
            {name: value for name, value in os.environ.items() if "CASETRACE_" not in name}
            | {f"CASETRACE_{name.upper()}": str(value) for name, value in settings.items()}
            | {"CUDA_VISIBLE_DEVICES": ""}
        )

    def command(self, *arguments, **settings):
        return subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=self.environment(**settings),
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    def start(self, arguments, environment, program=None):
        log = self.folder / f"{len(self._processes)}.log"
        process = Process(arguments, environment, log, program)
        self._processes.append(process)
        return process

    def serve(self, *arguments, as_installed=False, **settings):
        """`as_installed` runs the real executable, and lets it look for a GPU, as a user's does."""
        environment = self.environment(**settings)
        if as_installed:
            environment["CUDA_VISIBLE_DEVICES"] = "-1"  # where torch has CUDA, it finds none
        program = COMMAND if as_installed else None
        server = self.start(["serve", "--port", "0", *arguments], environment, program)
        port = server.wait_for_log(r"running on http://\S+:(\d+)")[1]
        server.api = Client(
            base_url=f"http://127.0.0.1:{port}",
            timeout=PATIENCE_SECONDS + 30,
            limits=httpx.Limits(max_keepalive_connections=0),
            trust_env=False,
        )
        return server

    def work(self, **settings):
        worker = self.start(["worker"], self.environment(**settings))
        worker.wait_for_log("is ready")
        return worker

    def settings(self, **settings):
        return Settings(data_dir=self.data_dir, database_url=self.database_url, **settings)

    def database(self):
        """A way in for what HTTP cannot show."""
        self._database = self._database or Database(self.settings())
        return self._database

    def store_run(self, corpus, **request):
        """Like `Client.start_run`, but the run waits for `carry_out`, not for a worker."""
        # The CPU is named, since this process, unlike a server, may see a GPU.
        request = RunCreate(**{"method": "graph", "device": "cpu"} | request)
        with self.database().write() as session:
            locked = get_corpus(session, name_in(corpus), lock=True)
            return f"/v1/runs/{start_run(self.settings(), session, _NoQueue(), locked, request)}"

    def carry_out(self, job, status="succeeded"):
        """Do a job's work in this process. Starting a child for it takes many times as long."""
        attempt = begin_attempt(self.settings(), self.database(), name_in(job))
        carry_out(TASKS, attempt)
        attempt.remove_unused_files()
        assert self.job_state(job).status == status
        return job

    def train(self, corpus, **request):
        """A real run, for a test to which the queue and the worker make no difference."""
        return self.carry_out(self.store_run(corpus, **request))

    def train_matcher(self, pair_set, name, **request):
        """Likewise. Returns the matcher's path."""
        request = MatcherCreate(name=name, pair_sets=[name_in(pair_set)], device="cpu", **request)
        with self.database().write() as session:
            start_matcher(self.settings(), session, _NoQueue(), request)
        self.carry_out(self.job_of(name))
        return f"/v1/matchers/{quote(name)}"

    def job_state(self, job):
        """Its status, and the numbers of its attempts and crashes."""
        state = select(Job.status, Job.attempt, Job.crashes).filter_by(id=name_in(job))
        with self.database().read() as session:
            return session.execute(state).one()

    def hold_while_fitting(self, worker, run):
        """Freeze a run's process once it has read its documents."""
        child = worker.child_of(run)

        def freeze():
            with self.database().write() as session:  # so the child is not in a write
                stage = lock_run(session, name_in(run)).stage
                if stage in ("starting", "loading"):
                    return False
                assert stage != "done", "The run ended before it could be held."
                child.suspend()
                return eventually(lambda: child.status() == psutil.STATUS_STOPPED)

        eventually(freeze, pause=0.02)
        return child

    def stored_text(self):
        """Every value in the service's tables."""
        with self.database().read() as session:
            tables = (session.execute(select(table)) for table in Table.metadata.sorted_tables)
            rows = [list(row) for table in tables for row in table]
        return json.dumps(rows, ensure_ascii=False, default=_as_text)

    def job_of(self, matcher):
        """The id of a matcher's job, which serves where a run's path does."""
        with self.database().read() as session:
            return get_matcher(session, name_in(matcher)).id

    def copy_matcher(self, matcher, name):
        """Store a trained matcher again as another job. Returns the copy's path."""
        with self.database().write() as session:
            original = get_matcher(session, name_in(matcher))
            columns = set(Matcher.__mapper__.columns.keys()) - {"key", "id", "name"}
            values = {column: getattr(original, column) for column in columns}
            copy = Matcher(id=uuid.uuid4().hex, name=name, **values)
            session.add(copy)
        shutil.copytree(self.files_of(original.id), self.files_of(copy.id))
        return f"/v1/matchers/{name}"

    def files_of(self, run):
        return self.data_dir / "jobs" / name_in(run)

    def uploads(self):
        """The files that are being received, or wait to be imported."""
        return [*self.data_dir.glob("uploads/*"), *self.data_dir.glob("jobs/*/input/upload")]

    def close(self):
        for process in self._processes:
            process.stop()
        if self._database:
            self._database.engine.dispose()


@contextlib.contextmanager
def new_site(backend, folder):
    """With an empty database, which is dropped afterwards."""
    if backend == "sqlite":
        with contextlib.closing(Site(folder)) as site:
            yield site
        return
    name = f"test_{uuid.uuid4().hex}"
    url = make_url(POSTGRES_URL).set(database=name).render_as_string(hide_password=False)
    with psycopg.connect(POSTGRES_URL, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        with contextlib.closing(Site(folder, url)) as site:
            yield site
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
