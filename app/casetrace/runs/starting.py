"""Checks a request for a run, and queues it."""

import dataclasses
import uuid
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from casetrace.corpora.tables import Corpus
from casetrace.documents.service import within
from casetrace.errors import Invalid
from casetrace.jobs.heartbeats import live_devices
from casetrace.jobs.queue import Queue
from casetrace.jobs.service import find_repeated
from casetrace.runs.methods import build_clusterer
from casetrace.runs.schemas import Device, RunCreate
from casetrace.runs.service import check_document_count
from casetrace.runs.tables import Run
from casetrace.schemas import digest
from casetrace.settings import Settings
from casetrace.times import parse_window


def start_run(
    settings: Settings,
    session: Session,
    queue: Queue,
    corpus: Corpus,
    request: RunCreate,
    idempotency_key: str | None = None,
) -> str:
    """Returns the run's id. The caller holds the corpus's lock."""
    run = Run(id=uuid.uuid4().hex, corpus=corpus)
    if idempotency_key is not None:
        run.idempotency_digest = digest(["run", corpus.key, idempotency_key])
        run.request_digest = digest(request.model_dump(exclude_defaults=True))
        if earlier := find_repeated(session, run.idempotency_digest, run.request_digest):
            return earlier

    _check_encoder(request.params.get("encoder"), settings)  # before the library sees the name
    run.params = _resolve_params(request)
    window = parse_window(request.since, request.until, corpus.timezone)
    n_documents = session.execute(select(func.count()).where(*within(corpus, window))).scalar_one()
    check_document_count(n_documents, request.n_clusters, settings)

    run.method, run.preset = request.method, request.preset
    run.granularity, run.seed, run.activate = request.granularity, request.seed, request.activate
    run.since, run.until = window.since, window.until
    run.requested_n_clusters, run.requested_params = request.n_clusters, request.params
    run.requested_device = request.device
    queue.add(session, run, _choose_device(request.device, live_devices(session, settings)))
    return run.id


def _resolve_params(request: RunCreate) -> dict[str, Any]:
    options = request.model_dump(exclude={"since", "until", "activate"})
    return dataclasses.asdict(build_clusterer(**options).params)


def _check_encoder(encoder: object, settings: Settings) -> None:
    """An encoder is a folder to read or a model to download, which is the operator's to decide."""
    if encoder and encoder not in settings.allowed_encoders:
        raise Invalid(
            "encoder_not_allowed",
            f"params.encoder: {encoder!r} is not listed in CASETRACE_ALLOWED_ENCODERS. "
            "Ask the operator to add it.",
        )


def _choose_device(requested: Device, available: set[str]) -> str:
    if requested == "auto":
        return "cuda" if "cuda" in available else "cpu"
    if requested == "cuda" and "cuda" not in available:
        raise Invalid(
            "device_unavailable",
            "device is cuda, but no worker has a GPU. Use auto or cpu, or start a worker with one.",
        )
    return requested
