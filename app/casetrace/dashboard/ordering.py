"""Pages in the order of a value that can repeat or be null."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import BigInteger, Double, Row, Select, SQLColumnExpression, literal, tuple_
from sqlalchemy.orm import Session
from sqlalchemy.types import TypeEngine

from casetrace.core.pagination import PageRequest, invalid_cursor, make_cursor
from casetrace.db.tables import UtcDateTime

Value = int | float | datetime
AnyRow = Row[*tuple[Any, ...]]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
# Any zone can show these without leaving the years 1 to 9999.
_TIMES = range(
    (datetime(1, 6, 1, tzinfo=UTC) - _EPOCH) // _MICROSECOND,
    (datetime(9999, 6, 1, tzinfo=UTC) - _EPOCH) // _MICROSECOND,
)
_SQL_TYPES: dict[type[Value], TypeEngine[Any]] = {
    int: BigInteger(),
    float: Double(),
    datetime: UtcDateTime(),
}


@dataclass(frozen=True)
class Ordering:
    """By `value`, then by `key`, which is unique. Rows with no value come last either way."""

    name: str
    value: SQLColumnExpression[Any]
    kind: type[Value]
    key: SQLColumnExpression[int]
    descending: bool = True
    nullable: bool = False

    def page(
        self,
        session: Session,
        query: Select[*tuple[Any, ...]],
        request: PageRequest,
        as_of: datetime | None = None,
    ) -> tuple[list[AnyRow], str | None]:
        """The rows and the next cursor, which carries `as_of` to the next page."""
        query = query.add_columns(self.value.label("sort_value"), self.key.label("sort_key"))
        rows: list[AnyRow] = []
        for part in self._parts(query, request):
            if len(rows) <= request.limit:
                rows += session.execute(part.limit(request.limit + 1 - len(rows)))
        if len(rows) <= request.limit:
            return rows, None
        last = rows[request.limit - 1]
        position = map(to_number, (last.sort_value, last.sort_key, as_of))
        return rows[: request.limit], make_cursor(self._cursor_name, *position)

    @property
    def _cursor_name(self) -> str:
        return f"{self.name}_{'desc' if self.descending else 'asc'}"

    def _parts(
        self, query: Select[*tuple[Any, ...]], request: PageRequest
    ) -> list[Select[*tuple[Any, ...]]]:
        """Rows with a value and rows without are asked for apart, so that an index serves both."""
        valued = self._sorted(query.where(self.value.is_not(None)), self.value, self.key)
        blank = self._sorted(query.where(self.value.is_(None)), self.key)
        rest = [blank] if self.nullable else []
        if not (position := request.position_in(self._cursor_name, 3)):
            return [valued, *rest]
        number, key, _ = position
        last_key = literal(key, BigInteger())
        if number is None:
            return [blank.where(self._beyond(self.key, last_key))]
        last_value = literal(_from_number(number, self.kind), _SQL_TYPES[self.kind])
        beyond = self._beyond(tuple_(self.value, self.key), tuple_(last_value, last_key))
        return [valued.where(beyond), *rest]

    def _sorted(
        self, query: Select[*tuple[Any, ...]], *columns: SQLColumnExpression[Any]
    ) -> Select[*tuple[Any, ...]]:
        return query.order_by(*(column.desc() if self.descending else column for column in columns))

    def _beyond(
        self, place: SQLColumnExpression[Any], last: SQLColumnExpression[Any]
    ) -> SQLColumnExpression[bool]:
        return place < last if self.descending else place > last


def page_by_value(
    name: str, values: Mapping[int, float], request: PageRequest, as_of: datetime | None
) -> tuple[list[int], str | None]:
    """As `Ordering.page`, for values that the database cannot work out. The greatest first."""
    places = sorted(((value, key) for key, value in values.items()), reverse=True)
    if position := request.position_in(name, 3):
        number, key, _ = position
        if number is None or key is None:
            raise invalid_cursor()
        places = [place for place in places if place < (_from_number(number, float), key)]
    keys = [key for _, key in places[: request.limit]]
    if len(places) <= request.limit:
        return keys, None
    return keys, make_cursor(name, *map(to_number, (*places[request.limit - 1], as_of)))


def as_of_first_page(request: PageRequest) -> datetime | None:
    """The `as_of` that the cursor carries. `Ordering.page` checks the rest of it."""
    number = request.position[-1] if request.position else None
    return None if number is None else to_time(number)


def to_number(value: Value | None) -> int | None:
    """Exactly, as a rounded value would skip or repeat its neighbours."""
    if isinstance(value, datetime):
        return (value - _EPOCH) // _MICROSECOND
    if isinstance(value, float):
        return int.from_bytes(struct.pack(">d", value), signed=True)
    return value


def to_time(number: int) -> datetime:
    if number not in _TIMES:
        raise invalid_cursor()
    return _EPOCH + number * _MICROSECOND


def _from_number(number: int, kind: type[Value]) -> Value:
    if kind is float:
        return float(struct.unpack(">d", number.to_bytes(8, signed=True))[0])
    return to_time(number) if kind is datetime else number
