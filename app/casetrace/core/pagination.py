"""Keyset pagination: a cursor names the last item seen, so writes never shift a page."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from pydantic import Field
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from casetrace.core.errors import Invalid
from casetrace.core.schemas import Output

T = TypeVar("T")

Position = tuple[int | None, ...]

_BY_KEY = "after"
_CURSOR = re.compile(rb"([a-z0-9_]+)((?::(?:-?\d{1,19})?){1,3})")
_LARGEST_INTEGER = 2**63 - 1  # that a database takes


class Page(Output, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="The next page's `cursor`; null on the last page.")


@dataclass(frozen=True)
class PageRequest:
    limit: int
    order: str = _BY_KEY
    position: Position = ()

    @classmethod
    def from_cursor(cls, limit: int, cursor: str | None) -> Self:
        if not cursor:
            return cls(limit)
        try:
            parts = _CURSOR.fullmatch(base64.urlsafe_b64decode(cursor + "=="))
        except ValueError:
            parts = None
        if parts is None:
            raise invalid_cursor()
        position = tuple(int(part) if part else None for part in parts[2].split(b":")[1:])
        if any(abs(number or 0) > _LARGEST_INTEGER for number in position):
            raise invalid_cursor()
        return cls(limit, parts[1].decode(), position)

    def position_in(self, order: str, length: int) -> Position:
        """Empty on the first page. Refuses the cursor of a list in another order."""
        if self.position and (self.order, len(self.position)) != (order, length):
            raise invalid_cursor()
        return self.position

    @property
    def after(self) -> int | None:
        """In a list that is ordered by one key, the last one seen."""
        if not self.position_in(_BY_KEY, 1):
            return None
        if (key := self.position[0]) is None or key < 0:
            raise invalid_cursor()
        return key


def make_cursor(order: str, *position: int | None) -> str:
    parts = [order, *("" if number is None else str(number) for number in position)]
    return base64.urlsafe_b64encode(":".join(parts).encode()).decode().rstrip("=")


def invalid_cursor() -> Invalid:
    return Invalid(
        "invalid_cursor", "cursor: Pass the next_cursor of the page before, with the same query."
    )


def page_of_rows(
    session: Session,
    query: Select[Any],
    order: InstrumentedAttribute[int],
    request: PageRequest,
    present: Callable[[Any], T],
    *,
    descending: bool = False,
) -> Page[T]:
    """One page of a query's rows, in the order of a column that is unique among them."""
    if request.after is not None:
        query = query.where(order < request.after if descending else order > request.after)
    query = query.order_by(order.desc() if descending else order).limit(request.limit + 1)
    rows = session.scalars(query).all()
    shown = rows[: request.limit]
    cursor = cursor_after(getattr(shown[-1], order.key)) if len(rows) > len(shown) else None
    return Page(items=[present(row) for row in shown], next_cursor=cursor)


def page_of_list(items: Sequence[T], request: PageRequest) -> Page[T]:
    """One page of a list that never changes."""
    start = 0 if request.after is None else request.after + 1
    end = start + request.limit
    cursor = cursor_after(end - 1) if end < len(items) else None
    return Page(items=list(items[start:end]), next_cursor=cursor)


def cursor_after(key: int) -> str:
    return make_cursor(_BY_KEY, key)
