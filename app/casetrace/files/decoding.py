"""A file's text."""

import io
import re
from collections.abc import Iterator

from charset_normalizer import CharsetMatch, from_bytes

from casetrace.core.errors import Invalid
from casetrace.files.rows import invalid_file
from casetrace.files.unpacking import CHUNK_BYTES, Source

LONGEST_ROW = 2**25  # characters

_PLAUSIBLE = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "cp1252"]
# Up to the last ASCII mark, unless that byte is part of a UTF-16 surrogate pair.
_WHOLE_CHARACTERS = re.compile(rb"(?s).*(?<![\xd8-\xdb])[\0-/]")
_ADVICE = "Save it as UTF-8, or give its `encoding`, such as gb18030 or utf-16-le."


class TextFile:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source = source
        self.warnings: tuple[str, ...] = ()
        if not encoding:
            guess = _guess_encoding(source)
            encoding = guess.encoding.replace("_", "-")
            # UTF-8 with one bad byte can decode as a legacy encoding, but seldom as Chinese.
            if not encoding.startswith("utf") and "Chinese" not in guess.languages:
                self.warnings = (
                    f"The encoding was guessed to be {encoding}. "
                    "If the text is garbled, give its `encoding`.",
                )
        check_encoding(encoding)
        self.encoding = encoding

    def lines(self, cut_at: int | None = None) -> Iterator[str]:
        """With their ends. A line that is longer than `cut_at` comes in pieces."""
        line, longest = 1, cut_at or LONGEST_ROW
        with self.source.open() as content:
            text = io.TextIOWrapper(content, self.encoding, newline="")
            try:
                piece = text.readline(longest).lstrip("\ufeff")
                while piece:
                    if len(piece) < longest:
                        line += 1
                    elif not cut_at:
                        place = f"{self.source.name}, line {line}"
                        raise invalid_file(f"{place}: Has {LONGEST_ROW:,} characters or more.")
                    yield piece
                    piece = text.readline(longest)
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object[: error.start].count(b"\n")
                place = f"{self.source.name}, line {line}"
                raise invalid_file(f"{place}: This is not {self.encoding}. {_ADVICE}") from None

    def opening(self, length: int = 2000) -> str:
        """The first characters after any white space."""
        text = ""
        for piece in self.lines(cut_at=length):
            text = (text + piece).lstrip()
            if len(text) >= length:
                break
        if text.count("\0") > len(text) / 5:
            raise invalid_file(f"{self.source.name} is not {self.encoding} text. {_ADVICE}")
        return text


def check_encoding(encoding: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except (LookupError, ValueError):
        detail = f"encoding: {encoding[:50]!r} is unknown. Try utf-8, gb18030 or big5."
        raise Invalid("invalid_request", detail) from None


def _guess_encoding(source: Source) -> CharsetMatch:
    sample = source.first_bytes(CHUNK_BYTES)
    # Half a character, or half a unit of UTF-16 or UTF-32, would rule out the right encoding.
    if len(sample) == CHUNK_BYTES and (whole := _WHOLE_CHARACTERS.match(sample)):
        sample = whole[0] + b" " * (-whole.end() % 4)
    # Posts are full of marks and emoji, which the library takes for signs of a wrong encoding:
    # hence the high threshold, and UTF-8 first wherever it is among the matches.
    matches = from_bytes(sample, cp_isolation=_PLAUSIBLE, threshold=2, preemptive_behaviour=False)
    if not matches:
        raise invalid_file(f"{source.name} is not text in a usual encoding. {_ADVICE}")
    return min(matches, key=lambda match: match.encoding != "utf_8")
