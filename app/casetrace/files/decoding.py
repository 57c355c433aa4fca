"""A file's text."""

import codecs
import io
import re
from collections.abc import Iterator

from charset_normalizer import CharsetMatch, from_bytes

from casetrace.core.errors import Coded, Invalid, coded
from casetrace.files.rows import invalid_file
from casetrace.files.unpacking import CHUNK_BYTES, Source

LONGEST_ROW = 2**25  # characters
CUT = "\udfff"
"""Stands for half a character, where a crawler was stopped. No sound text decodes to this."""

_PLAUSIBLE = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "cp1252"]
# Up to the last ASCII mark, unless that byte is part of a UTF-16 surrogate pair.
_WHOLE_CHARACTERS = re.compile(rb"(?s).*(?<![\xd8-\xdb])[\0-/]")
_WINDOWS_EURO = b"\x80"  # in Chinese Windows's code page, but not in GBK or GB18030
# In UTF-8, before what the crawler wrote when it was started again.
_HALF_CHARACTER = re.compile(
    rb"(?:[\xe0-\xef][\x80-\xbf]?|[\xf0-\xf4][\x80-\xbf]{0,2})(?=[\r\n{\[])"
)
_ENDED_EARLY = ("unexpected end of data", "incomplete multibyte sequence", "truncated data")
_ADVICE = "Save it as UTF-8, or give its `encoding`, such as gb18030 or utf-16-le."


def _mend(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError):
        if error.encoding.startswith("gb") and error.object[error.start] == _WINDOWS_EURO[0]:
            return "€", error.start + 1
        if error.reason in _ENDED_EARLY:
            return CUT, len(error.object)
        if error.encoding == "utf-8" and _HALF_CHARACTER.match(error.object, error.start):
            return CUT + "\n" * (error.object[error.end] in b"{["), error.end
    raise error


codecs.register_error("casetrace", _mend)


class TextFile:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source = source
        self.warnings: dict[Coded, None] = {}
        if not encoding:
            guess = _guess_encoding(source)
            encoding = guess.encoding.replace("_", "-")
            if not _is_sure(guess):
                warning = (
                    f"The encoding was guessed to be {encoding}. "
                    "If the text is garbled, give its `encoding`."
                )
                self.warn(coded("encoding_guessed", warning, "encoding", encoding=encoding))
        check_encoding(encoding)
        self.encoding = encoding

    def warn(self, text: Coded) -> None:
        self.warnings[text] = None

    def lines(self, cut_at: int | None = None) -> Iterator[str]:
        """With their ends. A line that is longer than `cut_at` comes in pieces."""
        name, line, longest = self.source.name, 1, cut_at or LONGEST_ROW
        with self.source.open() as content:
            text = io.TextIOWrapper(content, self.encoding, "casetrace", newline="")
            try:
                piece = text.readline(longest).lstrip("\ufeff")
                while piece:
                    if len(piece) < longest:
                        line += 1
                    elif not cut_at:
                        detail = f"{name}, line {line}: Has {LONGEST_ROW:,} characters or more."
                        raise invalid_file(
                            "line_too_long", detail, file=name, line=line, limit=LONGEST_ROW
                        )
                    yield piece
                    piece = text.readline(longest)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                detail = f"{name}, line {line}: This is not {self.encoding}. {_ADVICE}"
                raise self._wrong_encoding(detail, line) from None

    def opening(self, length: int = 2000) -> str:
        """The first characters after any white space."""
        text = ""
        for piece in self.lines(cut_at=length):
            text = (text + piece).lstrip()
            if len(text) >= length:
                break
        if text.count("\0") > len(text) / 5:
            raise self._wrong_encoding(f"{self.source.name} is not {self.encoding} text. {_ADVICE}")
        return text

    def _wrong_encoding(self, detail: str, line: int = 1) -> Invalid:
        values = {"file": self.source.name, "line": line, "encoding": self.encoding}
        return invalid_file("wrong_encoding", detail, field="encoding", **values)

    def whole(self, what: str) -> str:
        """For a format that has to be held in memory."""
        text = take(self.lines(cut_at=CHUNK_BYTES), LONGEST_ROW)
        if len(text) >= LONGEST_ROW:
            detail = f"{self.source.name} is {what} of {LONGEST_ROW:,} characters or more."
            detail += " Split it, or save it as JSON Lines or CSV."
            values = {"file": self.source.name, "limit": LONGEST_ROW}
            raise Invalid("limit_exceeded", coded("file_too_long", detail, None, **values))
        return text


def take(pieces: Iterator[str], least: int) -> str:
    """The next pieces, until they have so many characters or end."""
    taken = io.StringIO(newline="")
    for piece in pieces:
        least -= taken.write(piece)
        if least <= 0:
            break
    return taken.getvalue()


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        detail = f"encoding: {encoding[:50]!r} is unknown. Try utf-8, gb18030 or big5."
        message = coded("unknown_encoding", detail, "encoding", encoding=encoding)
        raise Invalid("invalid_request", message) from None


def _guess_encoding(source: Source) -> CharsetMatch:
    sample = source.first_bytes(CHUNK_BYTES)
    # Half a character, or half a unit of UTF-16 or UTF-32, would rule out the right encoding.
    whole = _WHOLE_CHARACTERS.match(sample)
    if whole and (len(sample) == CHUNK_BYTES or not whole[0].isascii()):
        sample = whole[0] + b" " * (-whole.end() % 4)
    guess = _best_match(sample)
    if guess and _is_sure(guess):
        return guess
    # What `_mend` lets pass must not rule its encoding out. Like the euro's byte, @ is valid both
    # alone and as the second half of a character.
    mended = {
        "utf_8": _HALF_CHARACTER.sub(b"", sample),
        "gb18030": sample.replace(_WINDOWS_EURO, b"@"),
    }
    for encoding, content in mended.items():
        if content != sample and not content.isascii() and not (guess and _is_sure(guess)):
            other = _best_match(content)
            guess = other if other and other.encoding == encoding else guess
    if not guess:
        detail = f"{source.name} is not text in a usual encoding. If it is text at all: {_ADVICE}"
        raise invalid_file("not_text", detail, field="encoding", file=source.name)
    return guess


def _best_match(sample: bytes) -> CharsetMatch | None:
    # Posts are full of marks and emoji, which the library takes for signs of a wrong encoding:
    # hence the high threshold, and UTF-8 first wherever it is among the matches.
    matches = from_bytes(sample, cp_isolation=_PLAUSIBLE, threshold=2, preemptive_behaviour=False)
    return min(matches, key=lambda match: match.encoding != "utf_8", default=None)


def _is_sure(guess: CharsetMatch) -> bool:
    """UTF-8 with one bad byte can decode as a legacy encoding, but seldom as Chinese."""
    return guess.encoding.startswith("utf") or "Chinese" in guess.languages
