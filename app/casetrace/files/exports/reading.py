"""Reads an export's rows from the database."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Row, Select
from sqlalchemy.orm import InstrumentedAttribute, Session

from casetrace.db.database import Database

_ROWS_PER_QUERY = 250


@dataclass(frozen=True)
class RowReader:
    """A transaction for each page: a download that is slow or broken off holds no connection."""

    database: Database
    require_subject: Callable[[Session], object]
    """Raises once what is exported is gone, as the download must then fail and not just end."""

    def all_rows(
        self, query: Select[*tuple[Any, ...]], order: InstrumentedAttribute[int]
    ) -> Iterator[Row[*tuple[Any, ...]]]:
        after = -1
        while True:
            with self.database.read() as session:
                self.require_subject(session)
                page = query.where(order > after).order_by(order).limit(_ROWS_PER_QUERY)
                rows = session.execute(page).all()
            yield from rows
            if len(rows) < _ROWS_PER_QUERY:
                return
            after = getattr(rows[-1], order.key)
