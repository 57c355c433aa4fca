"""Parses a multipart form with one file. Starlette's parser takes any number, of any size, keeps
them in the system's temporary folder, and does not notice a form that was cut short."""

import hashlib
import re
from collections.abc import Collection
from typing import IO

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from casetrace.core.errors import Invalid, TooLarge, UnsupportedMediaType, coded

FILE_FIELD = "file"
MOST_BYTES_BESIDE_FILE = 2**16

_ADVICE = f"With curl, write -F {FILE_FIELD}=@posts.csv."
_LONGEST_FILE_NAME = 255


def upload_too_large(limit: int) -> TooLarge:
    detail = (
        f"The file is over the limit of {limit:,} bytes (CASETRACE_MAX_UPLOAD_BYTES). "
        "Split it into smaller files."
    )
    return TooLarge("body_too_large", coded("max_upload_bytes", detail, limit=limit))


def find_boundary(content_type: str | None) -> bytes:
    media_type, options = parse_options_header(content_type)
    if media_type != b"multipart/form-data" or not options.get(b"boundary"):
        detail = f"The body must be multipart/form-data, with its boundary. {_ADVICE}"
        raise UnsupportedMediaType("unsupported_media_type", detail)
    return options[b"boundary"]


class FormParser:
    """Writes the part `file` to `file`, and keeps the other `fields` as text."""

    def __init__(
        self, boundary: bytes, fields: Collection[str], file: IO[bytes], max_file_bytes: int
    ) -> None:
        self.file_name = ""
        self.file_bytes = 0
        self.file_hash = hashlib.sha256()
        self._file, self._max_file_bytes = file, max_file_bytes
        self._known = [FILE_FIELD, *fields]
        self._values: dict[str, bytearray] = {}
        self._field = ""
        self._header_name, self._disposition = bytearray(), bytearray()
        self._bytes_fed = 0
        self._is_complete = False
        try:
            self._parser = MultipartParser(
                boundary,
                {
                    "on_part_begin": self._disposition.clear,
                    "on_header_field": self._on_header_name,
                    "on_header_value": self._on_header_value,
                    "on_header_end": self._header_name.clear,
                    "on_headers_finished": self._start_field,
                    "on_part_data": self._on_data,
                    "on_end": self._on_end,
                },
            )
        except FormParserError as error:
            raise _malformed(error) from None

    def feed(self, chunk: bytes) -> None:
        try:
            self._parser.write(chunk)
        except FormParserError as error:
            raise _malformed(error) from None
        self._bytes_fed += len(chunk)
        if self._bytes_fed - self.file_bytes > MOST_BYTES_BESIDE_FILE:
            detail = f"Besides its file, the form may hold {MOST_BYTES_BESIDE_FILE:,} bytes."
            raise TooLarge("body_too_large", detail)

    def finish(self) -> dict[str, str]:
        """The fields that are filled in: a browser also sends those that were left empty."""
        if not self._is_complete:
            raise _malformed("It ends before its last boundary")
        if not self.file_name:
            raise _no_file()
        return {field: _as_text(field, value) for field, value in self._values.items() if value}

    def _on_header_name(self, data: bytes, start: int, end: int) -> None:
        self._header_name += data[start:end]

    def _on_header_value(self, data: bytes, start: int, end: int) -> None:
        if self._header_name.lower() == b"content-disposition":
            self._disposition += data[start:end]

    def _start_field(self) -> None:
        _, options = parse_options_header(bytes(self._disposition))
        self._field = options.get(b"name", b"").decode(errors="replace")
        if self._field not in self._known:
            detail = f"{self._field[:80]!r} is an unknown field. Use: {', '.join(self._known)}."
            raise Invalid("invalid_request", detail)
        if self._field in self._values:
            raise Invalid("invalid_request", f"{self._field}: Is given twice. Give one a request.")
        self._values[self._field] = bytearray()
        if self._field == FILE_FIELD:
            if not options.get(b"filename"):
                raise _no_file()
            self.file_name = _tidy_name(options[b"filename"].decode(errors="replace"))

    def _on_data(self, data: bytes, start: int, end: int) -> None:
        piece = data[start:end]
        if self._field != FILE_FIELD:
            self._values[self._field] += piece
            return
        self.file_bytes += len(piece)
        if self.file_bytes > self._max_file_bytes:
            raise upload_too_large(self._max_file_bytes)
        self.file_hash.update(piece)
        self._file.write(piece)

    def _on_end(self) -> None:
        self._is_complete = True


def _tidy_name(given: str) -> str:
    """Without its folders. A long one keeps its end, which tells the format."""
    name = re.sub(r"[\x00-\x1f\x7f]", "_", re.split(r"[/\\]", given)[-1])
    return name[-_LONGEST_FILE_NAME:] or FILE_FIELD


def _as_text(field: str, value: bytearray) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        raise Invalid("invalid_request", f"{field}: Is not UTF-8. Send it as UTF-8.") from None


def _no_file() -> Invalid:
    return Invalid("invalid_request", f"{FILE_FIELD}: The form holds no file. {_ADVICE}")


def _malformed(cause: object) -> Invalid:
    return Invalid("invalid_request", f"The body is not a valid multipart form: {cause}.")
