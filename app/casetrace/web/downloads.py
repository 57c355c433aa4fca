"""An export as an HTTP answer."""

import re
from collections.abc import Callable
from typing import Annotated, Any
from urllib.parse import quote

from anyio import CapacityLimiter, to_thread
from fastapi import Query
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from casetrace.files.exports import MEDIA_TYPES, Export, ExportFormat, stream_export

Format = Annotated[ExportFormat, Query(alias="format")]
DOWNLOAD: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}
}

# A large workbook takes minutes to build, so several must not take the other routes' threads.
_WORKBOOK_THREADS = CapacityLimiter(2)


async def download(
    prepare: Callable[[], tuple[str, Export]], file_format: ExportFormat
) -> StreamingResponse:
    """`prepare` gives a name for the file, and its content."""
    name, export = await to_thread.run_sync(prepare)
    threads = _WORKBOOK_THREADS if file_format == "xlsx" else None
    chunks = await to_thread.run_sync(stream_export, export, file_format, limiter=threads)
    return StreamingResponse(
        chunks,
        background=BackgroundTask(chunks.close),  # also if the client has left
        media_type=MEDIA_TYPES[file_format],
        headers={"Content-Disposition": content_disposition(f"{name}.{file_format}")},
    )


def content_disposition(file_name: str) -> str:
    """The header's value (RFC 6266): the name in UTF-8, after an ASCII one for older clients."""
    name = re.sub(r'[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]', "_", file_name)
    plain = re.sub(r"[^A-Za-z0-9._-]+", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
