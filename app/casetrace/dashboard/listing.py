"""A page of a corpus's cases."""

from datetime import datetime, timedelta

from sqlalchemy import select
from sqlalchemy.orm import Session

from casetrace.cases.tables import Case
from casetrace.core.pagination import Page, PageRequest
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.filters import CaseFilter
from casetrace.dashboard.growth import Growth
from casetrace.dashboard.ordering import Ordering, as_of_first_page
from casetrace.dashboard.schemas import CaseSort, ListedCase
from casetrace.dashboard.sparklines import read_sparklines

_STORED_ORDERS = {
    "size": Ordering("size", Case.size, int, Case.key),
    "latest": Ordering("latest", Case.last_published_at, datetime, Case.key, nullable=True),
}


def list_cases(
    session: Session,
    corpus: Corpus,
    page: PageRequest,
    *,
    wanted: CaseFilter,
    sort: CaseSort,
    window: timedelta,
    sparkline_parts: int | None = None,
) -> Page[ListedCase]:
    # If each page counted back from its own newest report, one arrival could reorder every case.
    end = as_of_first_page(page)
    growth = Growth(window, end) if end else Growth.up_to_newest(session, corpus.key, window)
    conditions = wanted.conditions(session, corpus)
    if sort == "growth":
        # Materialised, or the counting would be repeated wherever the query names it.
        counted = select(Case.key, growth.of_case().label("growth")).where(*conditions).cte()
        counted = counted.prefix_with("MATERIALIZED")
        name = f"growth{window.total_seconds():.0f}"
        ordering, query = (
            Ordering(name, counted.c.growth, int, counted.c.key),
            select(counted.c.key),
        )
    else:
        ordering, query = _STORED_ORDERS[sort], select(Case.key).where(*conditions)
    rows, cursor = ordering.page(session, query, page, growth.end)
    keys = [row.key for row in rows]
    items = [ListedCase(**dict(case)) for case in growth.read_cases(session, keys)]
    if sparkline_parts:
        for item, counts in zip(
            items, read_sparklines(session, keys, sparkline_parts), strict=True
        ):
            item.sparkline = counts
    return Page(items=items, next_cursor=cursor)
