"""Receives an uploaded file into the data folder, and leaves none there that nobody has taken."""

import fcntl
import logging
import os
import uuid
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from anyio import CancelScope
from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from casetrace.core.errors import Invalid, Unavailable
from casetrace.core.settings import Settings
from casetrace.web import forms
from casetrace.web.bodies import lift_body_limit

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    """What the user calls the file. It is never part of a path."""
    size: int
    sha256: str
    fields: dict[str, str]


@asynccontextmanager
async def receiving_upload(
    request: Request, settings: Settings, fields: Collection[str]
) -> AsyncIterator[Upload]:
    """The file is removed on leaving, unless it was moved away."""
    boundary = forms.find_boundary(request.headers.get("content-type"))
    limit = settings.max_upload_bytes
    if int(request.headers.get("content-length", 0)) > limit + forms.MOST_BYTES_BESIDE_FILE:
        raise forms.upload_too_large(limit)
    lift_body_limit(request)
    path = _folder(settings) / uuid.uuid4().hex
    file = None
    try:
        file = await run_in_threadpool(_create_locked, path)
        form = forms.FormParser(boundary, fields, file, limit)
        async for chunk in request.stream():
            await run_in_threadpool(form.feed, chunk)
        values = form.finish()
        await run_in_threadpool(_write_through, file)
        yield Upload(path, form.file_name, form.file_bytes, form.file_hash.hexdigest(), values)
    except ClientDisconnect:
        raise Invalid("invalid_request", "The upload was broken off.") from None
    except OSError as error:
        logger.error("An upload cannot be stored: %s", error)
        detail = f"The service cannot store the file: {error.strerror}. Try again later."
        raise Unavailable("storage_unavailable", detail) from None
    finally:
        if file:
            with CancelScope(shield=True):
                await run_in_threadpool(_discard, path, file)


def documented_form(fields: type[BaseModel]) -> dict[str, Any]:
    """A route's `openapi_extra`, as FastAPI cannot see a body that the route reads itself."""
    schema = fields.model_json_schema()
    file = {"type": "string", "format": "binary"}
    schema["properties"] = {forms.FILE_FIELD: file} | schema["properties"]
    schema["required"] = [forms.FILE_FIELD]
    return {
        "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": schema}}}
    }


def remove_abandoned_uploads(settings: Settings) -> None:
    """Those that a server was receiving when it was killed. A living one has its files locked."""
    for path in _folder(settings).glob("*"):
        with suppress(OSError), path.open("r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()


def _folder(settings: Settings) -> Path:
    return settings.data_dir / "uploads"


def _create_locked(path: Path) -> IO[bytes]:
    path.parent.mkdir(exist_ok=True)
    file = path.open("xb")
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def _write_through(file: IO[bytes]) -> None:
    """The job that is about to be stored outlives a power cut, so its file must too."""
    file.flush()
    os.fsync(file.fileno())


def _discard(path: Path, file: IO[bytes]) -> None:
    path.unlink(missing_ok=True)
    with suppress(OSError):  # on a full disk, closing fails to write the rest
        file.close()
