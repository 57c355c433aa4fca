"""A file's bytes, unpacked if it is gzip or xz, and held to the limit."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from casetrace.core.errors import LimitExceeded
from casetrace.files.rows import invalid_file

CHUNK_BYTES = 2**20

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open}


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """What the user calls the file."""
    max_bytes: int

    @property
    def suffix(self) -> str:
        """Of what is inside, such as `.csv` for `POSTS.CSV.GZ`."""
        return PurePath(re.sub(r"\.(gz|xz)$", "", self.name.lower())).suffix

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        try:
            self.check_size(self.path.stat().st_size, unpacked=False)
            with self.path.open("rb") as stored:
                start = stored.peek()
                opener = next((o for mark, o in _OPENERS.items() if start.startswith(mark)), None)
                with opener(stored) if opener else stored as content:
                    yield io.BufferedReader(_Counted(content, self), CHUNK_BYTES)
        except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise invalid_file(f"Cannot read {self.name}: {cause}.") from None

    def first_bytes(self, count: int) -> bytes:
        with self.open() as content:
            return content.read(count)

    def check_whole(self) -> None:
        """Meets the limit, or a damaged end, far sooner than parsing would."""
        with self.open() as content:
            while content.read(CHUNK_BYTES):
                pass

    def check_size(self, size: int, *, unpacked: bool) -> None:
        if size > self.max_bytes:
            what = f"{self.name} has too many bytes" + (" once unpacked" if unpacked else "")
            raise LimitExceeded(what, self.max_bytes, "max_upload_bytes")


class _Counted(io.RawIOBase):
    def __init__(self, content: IO[bytes], source: Source) -> None:
        self._content, self._source, self._count = content, source, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._content.read(len(buffer))
        self._count += len(chunk)
        self._source.check_size(self._count, unpacked=True)
        buffer[: len(chunk)] = chunk
        return len(chunk)
