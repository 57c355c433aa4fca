"""Keyset pagination: a cursor names the last item seen, so writes never shift a page."""

import base64
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from pydantic import Field
from sqlalchemy import Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from casetrace.errors import Invalid
from casetrace.schemas import Output

T = TypeVar("T")

_POSITION = re.compile(rb"after:(\d{1,18})")


class Page(Output, Generic[T]):
    items: list[T]
    next_cursor: str | None = Field(description="The next page's `cursor`; null on the last page.")


@dataclass(frozen=True)
class PageRequest:
    limit: int
    after: int | None = None

    @classmethod
    def from_cursor(cls, limit: int, cursor: str | None) -> Self:
        if not cursor:
            return cls(limit)
        try:
            position = _POSITION.fullmatch(base64.urlsafe_b64decode(cursor + "=="))
        except ValueError:
            position = None
        if position is None:
            raise Invalid("invalid_cursor", "cursor: Pass the next_cursor of the page before.")
        return cls(limit, int(position[1]))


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
    cursor = _cursor(getattr(shown[-1], order.key)) if len(rows) > len(shown) else None
    return Page(items=[present(row) for row in shown], next_cursor=cursor)


def page_of_list(items: Sequence[T], request: PageRequest) -> Page[T]:
    """One page of a list that never changes."""
    start = 0 if request.after is None else request.after + 1
    end = start + request.limit
    cursor = _cursor(end - 1) if end < len(items) else None
    return Page(items=list(items[start:end]), next_cursor=cursor)


def _cursor(position: int) -> str:
    return base64.urlsafe_b64encode(b"after:%d" % position).decode().rstrip("=")
