"""The shape over time of each case on a page, in one query."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import BigInteger, ColumnElement, SQLColumnExpression, cast, extract, func, select
from sqlalchemy.orm import Session

from casetrace.cases.tables import Case, Membership


def read_sparklines(session: Session, case_keys: Sequence[int], parts: int) -> list[list[int]]:
    """Documents in equal parts of the time from a case's first report to its last."""
    first, last = _seconds(Case.first_published_at), _seconds(Case.last_published_at)
    part = (_seconds(Membership.published_at) - first) * parts // (last - first + 1)
    dated = (
        select(Case.key, part.label("part"))
        .join(Membership, Membership.case_key == Case.key)
        .where(Case.key.in_(case_keys), Membership.published_at.is_not(None))
        .subquery()
    )
    counts = {key: [0] * parts for key in case_keys}
    for key, at, count in session.execute(select(dated, func.count()).group_by(*dated.c)):
        counts[key][at] = count
    return list(counts.values())


def _seconds(moment: SQLColumnExpression[datetime | None]) -> ColumnElement[int]:
    return cast(extract("epoch", moment), BigInteger)
