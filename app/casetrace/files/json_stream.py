"""Takes JSON of any size apart into pieces that `json` can parse, also where it is damaged.

ijson is too strict for crawlers' files: a NaN, a lone comma or a second array stops it for good.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from casetrace.core.errors import Coded, coded
from casetrace.files.decoding import CUT, LONGEST_ROW, TextFile, take
from casetrace.files.rows import CUT_FILE, CUT_ROW, EMPTY_ROW, invalid_file
from casetrace.files.values import parse_literal

KeyPath = tuple[str, ...]

ADVICE = coded("not_a_record", 'Each row must be one JSON object, such as {"text": "…"}.')
DEEPEST = 8
SCRIPT = re.compile(
    r"(?s)(?>\s*(?://[^\n]*|/\*.*?\*/|try\s*\{))*\s*"
    r"(?:(?:(?:export|var|let|const) +)*[\w$][\w$.\[\]'\"]{0,200}\s*[=(]|export default\s)"
    r"\s*(?=\[\s*[{\]]|\{\s*\")"
)
"""What a script has before its data, as in `window.x = [` and `callback({`."""

_LOOKAHEAD = 2**16  # characters
_LARGEST_WHOLE = 2**22  # an object around the records that is any larger is taken apart
_MOST_DAMAGED = 1000
_CATCH = re.compile(r"\}\s*catch\s*\(\w*\)\s*\{\s*\}")
_GAP = re.compile(r"[\s,\ufeff]*")
_STRAY = coded(
    "stray_comma",
    "The JSON has a stray comma or bracket, as when a crawler is stopped and started again.",
)
_DAMAGED = coded(
    "damaged_in_places",
    "The JSON is damaged in places. The whole records were read; the rest is listed as skipped.",
)
# Python and pandas write NaN for a missing value.
DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


class Piece(NamedTuple):
    """An item of an array, a line, or an object that is neither."""

    path: KeyPath  # the keys that lead to it
    value: Any = None
    fault: Coded | None = None  # why it has no value
    line: int | None = None  # in JSON Lines


def line_pieces(file: TextFile) -> Iterator[Piece]:
    for number, line in enumerate(file.lines(), 1):
        # Joined files keep their byte-order marks, and some crawlers end each line with a comma.
        text = line.lstrip("\ufeff").rstrip().removesuffix(",")
        value, fault = None, None if text else EMPTY_ROW
        try:
            # Some crawlers print Python's dictionaries.
            value = parse_literal(text) if text.startswith("{'") else text and DECODER.decode(text)
        except json.JSONDecodeError as error:
            reason = f"{error.msg}, column {error.pos + 1}. {ADVICE}"
            fault = coded("damaged_record", reason, position=error.pos + 1)
            if CUT in line or (not line.endswith(("\n", "\r")) and _ends_early(error)):
                fault = CUT_ROW
                file.warn(CUT_FILE)
        except (ValueError, RecursionError) as error:
            fault = coded("damaged_record", f"{error}.")
        yield Piece((), value, fault, number)


class Stream:
    def __init__(self, file: TextFile) -> None:
        self._file, self._unread = file, file.lines(cut_at=_LOOKAHEAD)
        self._text, self._at, self._damaged = "", 0, 0
        self._gap = "\n"  # the white space and commas that were passed last

    def __iter__(self) -> Iterator[Piece]:
        while mark := self._next_mark():
            if script := SCRIPT.match(self._text, self._at) or _CATCH.match(self._text, self._at):
                self._at = script.end()
            elif mark in "]);":
                self._at += 1
            else:
                try:
                    yield from self._pieces(())
                except (ValueError, RecursionError) as error:
                    yield self._pass_damage((), error, indent="")

    def _pieces(self, path: KeyPath) -> Iterator[Piece]:
        mark = self._next_mark()
        if mark == "[":
            yield from self._items(path)
            return
        try:
            value = self._value(_LARGEST_WHOLE if mark == "{" else LONGEST_ROW)
        except json.JSONDecodeError:
            if mark != "{" or len(path) >= DEEPEST:
                raise
            yield from self._members(path)
        else:
            if mark == "{" or not path:
                yield Piece(path, value)

    def _members(self, path: KeyPath) -> Iterator[Piece]:
        self._at += 1
        while (mark := self._next_mark()) != "}":
            if not mark:
                self._file.warn(CUT_FILE)
                return
            key = self._value(_LOOKAHEAD)
            if self._next_mark() != ":":
                raise json.JSONDecodeError("Expecting ':' delimiter", self._text, self._at)
            self._at += 1
            yield from self._pieces((*path, str(key)))
        self._at += 1

    def _items(self, path: KeyPath) -> Iterator[Piece]:
        """An array inside it is read as part of it."""
        depth, previous = 0, "["
        while mark := self._next_mark():
            if depth and self._gap.count(",") != (previous != "[" and mark != "]"):
                self._file.warn(_STRAY)
            previous = mark
            if mark in "[]":
                self._at += 1
                if not (depth := depth + (1 if mark == "[" else -1)):
                    return
                continue
            indent = self._gap.rpartition("\n")[2] if "\n" in self._gap else ""
            try:
                yield Piece(path, self._value(LONGEST_ROW))
            except (ValueError, RecursionError) as error:
                yield self._pass_damage(path, error, indent)
                previous = "["
        self._file.warn(CUT_FILE)

    def _next_mark(self) -> str:
        """The next character that matters, or nothing at the end."""
        self._gap = ""
        while True:
            has_more = len(self._text) - self._at > _LOOKAHEAD or self._read_more()
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._gap, self._at = (self._gap + gap[0])[-1000:], gap.end()
            if len(self._text) - self._at > _LOOKAHEAD // 2 or not has_more:
                return self._text[self._at : self._at + 1]

    def _value(self, longest: int) -> Any:
        while True:
            try:
                value, self._at = DECODER.raw_decode(self._text, self._at)
                return value
            except json.JSONDecodeError as error:
                has_room = len(self._text) - self._at < longest
                if not (_ends_early(error) and has_room and self._read_more()):
                    raise

    def _read_more(self) -> bool:
        """As much again as is waiting, so that a long value is tried only a few times."""
        more = take(self._unread, max(_LOOKAHEAD, len(self._text) - self._at))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _pass_damage(self, path: KeyPath, error: Exception, indent: str) -> Piece:
        """Goes on at the next line that opens an object as deep as the damaged one."""
        cause = error.msg if isinstance(error, json.JSONDecodeError) else str(error)[:100]
        self._damaged += 1
        if self._damaged > _MOST_DAMAGED:
            name = self._file.source.name
            raise invalid_file("damaged_file", f"{name} is not valid JSON: {cause}.", file=name)
        is_cut = isinstance(error, json.JSONDecodeError) and _ends_early(error)
        start = re.compile(rf"\n{re.escape(indent)}(?=[{{\[])")
        while not (found := start.search(self._text, self._at)):
            self._at = max(self._at, len(self._text) - len(indent) - 1)
            if not self._read_more():
                self._at = len(self._text)
                self._file.warn(CUT_FILE if is_cut else _DAMAGED)
                rest = coded("damaged_to_the_end", f"{cause}. Nothing after it can be read.")
                return Piece(path, fault=CUT_ROW if is_cut else rest)
            is_cut = False
        self._at = found.end()
        self._file.warn(_DAMAGED)
        return Piece(path, fault=coded("damaged_record", f"{cause}. {ADVICE}"))


def _ends_early(error: json.JSONDecodeError) -> bool:
    """Within a string, or within the last few characters, which may be half an escape or `null`."""
    return error.msg.startswith("Unterminated") or len(error.doc) - error.pos <= len(
        r"\ud83d\ude00"
    )
