"""An export as an HTTP answer. Only routes import this, as it loads the web framework."""

from collections.abc import Callable
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import Query
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from casetrace.exports import MEDIA_TYPES, Export, ExportFormat, content_disposition, stream_export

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
