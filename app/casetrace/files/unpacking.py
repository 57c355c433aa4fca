"""A file's bytes, unpacked if it is gzip, xz or zip, and held to the limit."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any, Self
from zipfile import BadZipFile, ZipFile, ZipInfo

from casetrace.core.errors import Invalid, LimitExceeded, coded
from casetrace.files.rows import invalid_file

CHUNK_BYTES = 2**20
ZIP_MARK = b"PK\x03\x04"

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open}
_BUFFER_BYTES = 2**17
_MOST_MEMBERS = 20_000
_OFFICE_PARTS = {"[Content_Types].xml", "mimetype"}
_HIDDEN = re.compile(r"(?i)(^|/)(\.[^./]|__MACOSX/|~\$|thumbs\.db$|desktop\.ini$)|/$")
_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800


@dataclass(frozen=True)
class Source:
    opener: Callable[[], Any]
    size: int
    name: str
    """What the user calls the file."""
    max_bytes: int

    @classmethod
    def of_file(cls, path: Path, name: str, max_bytes: int) -> Self:
        with _unreadable_as_error(name):
            return cls(
                partial(path.open, "rb", _BUFFER_BYTES), path.stat().st_size, name, max_bytes
            )

    @property
    def suffix(self) -> str:
        """Of what is inside, such as `.csv` for `POSTS.CSV.GZ`."""
        return PurePath(re.sub(r"\.(gz|xz)$", "", self.name.lower())).suffix

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        self.check_size(self.size, unpacked=False)
        with _unreadable_as_error(self.name), self.opener() as stored:
            start = stored.peek(8)
            opener = next((o for mark, o in _OPENERS.items() if start.startswith(mark)), None)
            if opener is None and isinstance(stored, io.BufferedReader):
                yield stored  # its size is known
                return
            with opener(stored) if opener else stored as content:
                yield io.BufferedReader(_Counted(content, self), _BUFFER_BYTES)

    def first_bytes(self, count: int) -> bytes:
        with self.open() as content:
            return content.read(count)

    def unpacked_size(self) -> int:
        """Meets the limit, or a damaged end, far sooner than parsing would."""
        with self.open() as content:
            if content.seekable():
                return self.size
            return sum(map(len, iter(partial(content.read, CHUNK_BYTES), b"")))

    def check_size(self, size: int, *, unpacked: bool) -> None:
        if size > self.max_bytes:
            what = f"{self.name} has too many bytes" + (" once unpacked" if unpacked else "")
            raise LimitExceeded(
                what, self.max_bytes, "max_upload_bytes", file=self.name, unpacked=unpacked
            )


def zip_members(source: Source, path: Path) -> list[Source] | None:
    """By name. None unless it is a zip of files: a workbook, too, is a zip."""
    with source.opener() as stored:
        if stored.read(2) != ZIP_MARK[:2]:
            return None
    try:
        archive = ZipFile(path)  # open for as long as a member is in use
    except (BadZipFile, ValueError, NotImplementedError):
        if source.suffix == ".zip":
            detail = f"{source.name} is a damaged zip file. Pack it again."
            raise invalid_file("damaged_file", detail, file=source.name) from None
        return None
    if _OFFICE_PARTS & set(archive.namelist()):
        return None
    parts = [part for part in archive.infolist() if not _HIDDEN.search(part.filename)]
    if len(parts) > _MOST_MEMBERS:
        detail = f"{source.name} has {len(parts):,} files, and may have {_MOST_MEMBERS:,}."
        values = {"file": source.name, "files": len(parts), "limit": _MOST_MEMBERS}
        raise Invalid(
            "limit_exceeded", coded("too_many_files", f"{detail} Split it.", None, **values)
        )
    if any(part.flag_bits & _ENCRYPTED for part in parts):
        detail = f"{source.name} has a password. Pack it again without one."
        raise invalid_file("zip_has_password", detail, file=source.name)
    source.check_size(sum(part.file_size for part in parts), unpacked=True)
    members = [
        Source(partial(archive.open, part), part.file_size, _name_of(part), source.max_bytes)
        for part in parts
    ]
    total = 0
    for member in members:
        total += member.unpacked_size()
        source.check_size(total, unpacked=True)
    return sorted(members, key=lambda member: member.name)


def _name_of(part: ZipInfo) -> str:
    """Unless a name is marked as UTF-8, zipfile reads it as DOS would."""
    for encoding in () if part.flag_bits & _NAME_IS_UTF8 else ("utf-8", "gb18030"):
        with suppress(UnicodeError):
            return part.filename.encode("cp437").decode(encoding)[-200:]
    return part.filename[-200:]


@contextmanager
def _unreadable_as_error(name: str) -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        lzma.LZMAError,
        zlib.error,
        BadZipFile,
        NotImplementedError,
    ) as error:
        cause = getattr(error, "strerror", None) or error
        raise invalid_file("damaged_file", f"Cannot read {name}: {cause}.", file=name) from None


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
