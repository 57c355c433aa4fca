"""A file's text."""

import io
from collections.abc import Iterator

from charset_normalizer import from_bytes

from casetrace.errors import Invalid
from casetrace.files.rows import invalid_file
from casetrace.files.unpacking import CHUNK_BYTES, Source

LONGEST_ROW = 2**25  # characters

_PLAUSIBLE = ["utf_8", "utf_16", "utf_32", "gb18030", "cp950", "cp1252"]
_ADVICE = "Save it as UTF-8, or give its `encoding`, such as gb18030 or utf-16-le."


class TextFile:
    def __init__(self, source: Source, encoding: str | None) -> None:
        self.source = source
        self.encoding = encoding or _find_encoding(source)
        check_encoding(self.encoding)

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


def _find_encoding(source: Source) -> str:
    sample = source.first_bytes(CHUNK_BYTES)
    if len(sample) == CHUNK_BYTES:
        # Half a character at the end would rule out the right encoding: end after a mark.
        unit = 4 if b"\0" in sample else 1
        ends = (end for end in range(len(sample), 0, -unit) if sample[end - 1] < ord("0"))
        sample = sample[: next(ends, None)]
    # Posts are full of marks and emoji, which the library takes for signs of a wrong encoding:
    # hence the high threshold, and UTF-8 first wherever it is among the matches.
    matches = from_bytes(sample, cp_isolation=_PLAUSIBLE, threshold=2, preemptive_behaviour=False)
    if not matches:
        raise invalid_file(f"{source.name} is not text in a usual encoding. {_ADVICE}")
    return min(matches, key=lambda match: match.encoding != "utf_8").encoding.replace("_", "-")
