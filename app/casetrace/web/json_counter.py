"""Counts a JSON body's objects as it arrives. Parsed, small ones take thirty times their bytes.

By hand, as ijson stops at a NaN, which Python parses, and is slow on a string that spans chunks.
"""

import re

from casetrace.core.errors import LimitExceeded, TooLarge
from casetrace.core.settings import Settings

_BATCH = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(documents|pairs)"\s*:\s*\[')
_HEAD_BYTES = 200
_NOT_STRUCTURE = bytes(set(range(256)) - set(b"{[,]}"))
_COMMA = ord(",")


class JsonCounter:
    """It does not check that the body is JSON."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._head = self._open_escape = b""
        self._is_in_string = False
        self._depth = self._objects = 0
        self._items = 1  # of the batch's list

    def feed(self, chunk: bytes) -> None:
        """Raises as soon as there are too many."""
        self._head += chunk[: _HEAD_BYTES - len(self._head)]
        for mark in self._outside_strings(chunk).translate(None, _NOT_STRUCTURE):
            if mark == _COMMA:
                self._items += self._depth == 2
            elif mark in b"{[":
                self._objects += 1
                self._depth += 1
            else:
                self._depth -= 1
        self._check()

    def _outside_strings(self, chunk: bytes) -> bytes:
        if b"\0" in self._head[:4]:  # UTF-16 or 32, where any character can hold a quote's byte
            return chunk
        chunk = (self._open_escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._open_escape = b"\\" if chunk.endswith(b"\\") else b""
        pieces = chunk.split(b'"')
        outside = pieces[self._is_in_string :: 2]
        self._is_in_string ^= len(pieces) % 2 == 0
        return b"".join(outside)

    def _check(self) -> None:
        if batch := _BATCH.match(self._head):
            kind = batch[1].decode()
            limit = getattr(self._settings, setting := f"max_request_{kind}")
            if self._items > limit:
                raise LimitExceeded(
                    f"The request has {self._items:,} {kind} or more", limit, setting
                )
        if self._objects > self._settings.max_body_objects:
            raise TooLarge(
                "body_too_large",
                f"The body has more than {self._settings.max_body_objects:,} JSON objects and "
                "lists (CASETRACE_MAX_BODY_OBJECTS). Send it in smaller batches.",
            )
