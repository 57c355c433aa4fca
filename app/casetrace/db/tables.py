"""The base class and the column types of every feature's tables."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, ClassVar, TypeVar

from sqlalchemy import JSON, BigInteger, DateTime, Dialect, Double, Integer, MetaData, Text
from sqlalchemy.orm import DeclarativeBase
from sqlalchemy.types import TypeDecorator

T = TypeVar("T")

Rows = dict[str, dict[str, Any]]
"""Column values to store, by a document's id or a pair's identity."""

NEVER_REUSE_KEYS = {"sqlite_autoincrement": True}


def in_chunks(values: Sequence[T], size: int = 1000) -> Iterator[Sequence[T]]:
    """A statement can take only so many values."""
    return (values[start : start + size] for start in range(0, len(values), size))


class UtcDateTime(TypeDecorator[datetime]):
    """Times go in and come out in UTC, though SQLite stores no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Table(DeclarativeBase):
    """In every table a `key` is internal, and an `id` or a `name` is what users see."""

    # SQLite can alter only a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        # SQLite's INTEGER has 64 bits too, and is the only type that it numbers by itself.
        int: BigInteger().with_variant(Integer(), "sqlite"),
        float: Double(),
        str: Text(),
        datetime: UtcDateTime(),
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }
