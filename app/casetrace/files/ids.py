"""Checks that a column's values tell documents apart."""

import re
from array import array
from collections.abc import Iterable

import numpy as np

from casetrace.core.errors import Coded, coded

# Excel shows a number of twelve digits or more so, and saves only what it shows.
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+(1[1-9]|[2-9]\d)")
_WHOLE_NUMBER = re.compile(r'(\d+)\.0+|="(\d+)"|\'(\d+)')
LONG_ID = 12
"""From so many characters on, an id is a platform's, and not a count that each file begins anew."""
_FIRST_INEXACT_FLOAT = 2**53


def tidy_id(cell: str) -> str:
    """Without what a table adds to a number: the 7 of `7.0`, `="7"` and `'7`."""
    number = None if cell.isalnum() else _WHOLE_NUMBER.fullmatch(cell)
    return "".join(number.groups("")) if number else cell


def looks_rounded(value: str) -> bool:
    return bool(_ROUNDED.fullmatch(value)) or tidy_id(value).endswith("000000")


def float_as_text(number: float) -> str:
    """As it would stand in a CSV file. A number that has lost digits keeps its exponent."""
    if not number.is_integer():
        return str(number)
    return str(int(number)) if abs(number) < _FIRST_INEXACT_FLOAT else f"{number:.14E}"


def repeated(hashes: "array[int]") -> set[int]:
    values, counts = np.unique(np.frombuffer(hashes, np.int64), return_counts=True)
    return set(values[counts > 1].tolist())


class IdCheck:
    """Keeps sixteen bytes a row."""

    def __init__(self) -> None:
        self._hashes = array("q")
        self._rounded: str | None = None
        self._longest = 0

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def add(self, value: str | float, content: tuple[str, str]) -> None:
        text = float_as_text(value) if isinstance(value, float) else str(value)
        if self._rounded is None and "+" in text and _ROUNDED.fullmatch(text):
            self._rounded = text
        self._longest = max(self._longest, len(text))
        self._hashes.extend((hash(text), hash(content)))

    def fault(self) -> Coded | None:
        distinct = np.unique(np.frombuffer(self._hashes, np.int64).reshape(-1, 2), axis=0)
        ids = len(np.unique(distinct[:, 0]))
        if ids < len(distinct):
            fault = (
                f"repeats over different texts (distinct values: {ids:,} for {len(distinct):,} "
                "documents), as when a spreadsheet rounds long numbers"
            )
            return coded("ids_repeat", fault, ids=ids, documents=len(distinct))
        if self._rounded:
            fault = f"has numbers that a spreadsheet rounded, such as {self._rounded[:50]}"
            return coded("ids_rounded", fault, value=self._rounded)
        return None

    def claim(self, taken: dict[int, int]) -> Coded | None:
        """Gives the fault if another file has these ids for other texts, and else adds them."""
        own = dict(zip(self._hashes[::2], self._hashes[1::2], strict=True))
        shared = own.keys() & taken.keys()
        differing = sum(own[key] != taken[key] for key in shared)
        # A platform's ids come again with a post that was edited between two crawls.
        edits = max(1, len(shared) // 2) if self._longest >= LONG_ID else 0
        if differing > edits:
            return coded("ids_in_other_file", "has values that another file gives to other texts")
        taken |= own
        return None

    def has_any(self, hashes: Iterable[int]) -> bool:
        return not set(hashes).isdisjoint(self._hashes[::2])
