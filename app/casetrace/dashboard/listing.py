"""A page of a corpus's cases, and the values to filter them by."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    SQLColumnExpression,
    case,
    cast,
    extract,
    func,
    select,
)
from sqlalchemy.orm import Session

from casetrace.cases.tables import Case, Membership
from casetrace.core.pagination import Page, PageRequest
from casetrace.core.times import now
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.filters import CaseFilter, members_of
from casetrace.dashboard.growth import Growth
from casetrace.dashboard.heat import Attention
from casetrace.dashboard.ordering import Ordering, as_of_first_page, page_by_value
from casetrace.dashboard.schemas import CaseSort, Facets, ListedCase, SparklineStart
from casetrace_models import fold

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
    as_of: str | None = None,
    sparkline_parts: int | None = None,
    sparkline_from: SparklineStart = "first_published_at",
) -> Page[ListedCase]:
    # If each page counted back from its own newest report, one arrival could reorder every case.
    end = as_of_first_page(page)
    growth = Growth(window, end) if end else Growth.up_to(session, corpus, window, as_of)
    listed = select(Case.key).where(*wanted.conditions(session, corpus))
    if sort == "heat":
        attention = growth.attention(session, listed)
        heats = {key: attention.get(key, Attention()).heat for key in session.scalars(listed)}
        keys, cursor = page_by_value(f"heat{window.total_seconds():.0f}", heats, page, growth.end)
    else:
        ordering, query = _ordered(listed, sort, growth)
        rows, cursor = ordering.page(session, query, page, growth.end)
        keys = [row.key for row in rows]
    items = [ListedCase(**dict(each)) for each in growth.read_cases(session, keys)]
    if sparkline_parts:
        sparklines = _sparklines(session, keys, sparkline_parts, sparkline_from)
        for item, counts in zip(items, sparklines, strict=True):
            item.sparkline = counts
    return Page(items=items, next_cursor=cursor)


def read_facets(session: Session, corpus: Corpus) -> Facets:
    cases = select(Case.region, Case.stage, Case.tags, Case.muted)
    cases = cases.where(*CaseFilter().conditions(session, corpus))
    rows = session.execute(cases.order_by(Case.size.desc(), Case.key)).all()
    # A tag is found in any letter case or script, so its spellings count as one.
    spelling = {fold(tag): tag for row in reversed(rows) for tag in row.tags}
    tags = Counter(spelling[fold(tag)] for row in rows for tag in row.tags)
    return Facets(
        case_count=len(rows),
        muted_count=sum(row.muted for row in rows),
        regions=dict(Counter(row.region[0] for row in rows if row.region).most_common()),
        stages=dict(Counter(row.stage for row in rows if row.stage).most_common()),
        tags=dict(tags.most_common()),
    )


def _ordered(listed: Select[int], sort: CaseSort, growth: Growth) -> tuple[Ordering, Select[int]]:
    if sort == "growth":
        # Materialised, or the counting would be repeated wherever the query names it.
        counted = listed.add_columns(growth.of_case().label("growth")).cte()
        counted = counted.prefix_with("MATERIALIZED")
        name = f"growth{growth.window.total_seconds():.0f}"
        return Ordering(name, counted.c.growth, int, counted.c.key), select(counted.c.key)
    if sort == "new":
        # One that had not begun by then is no news of that day, and comes last.
        start = case((Case.started_at <= (growth.end or now()), Case.started_at))
        return Ordering("new", start, datetime, Case.key, nullable=True), listed
    return _STORED_ORDERS[sort], listed


def _sparklines(
    session: Session, case_keys: Sequence[int], parts: int, since: SparklineStart
) -> list[list[int]]:
    """Reports in equal parts of the time from a case's first report, or its start, to its last."""
    start = getattr(Case, since)
    first, last = _seconds(start), _seconds(Case.last_published_at)
    part = (_seconds(Membership.published_at) - first) * parts // (last - first + 1)
    dated = (
        select(Case.key, part.label("part"))
        .join(Membership, members_of(Case.key))
        .where(Case.key.in_(case_keys), Membership.published_at >= start)
        .subquery()
    )
    counts = {key: [0] * parts for key in case_keys}
    for key, at, count in session.execute(select(dated, func.count()).group_by(*dated.c)):
        counts[key][at] = count
    return list(counts.values())


def _seconds(moment: SQLColumnExpression[datetime | None]) -> ColumnElement[int]:
    return cast(extract("epoch", moment), BigInteger)
