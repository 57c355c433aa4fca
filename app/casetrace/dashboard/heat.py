"""How much attention cases had in a window."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, and_, func, select
from sqlalchemy.orm import Session

from casetrace.cases.tables import Membership
from casetrace.core.times import Window
from casetrace.documents.service import in_window
from casetrace.documents.tables import Document

CaseKeys = Sequence[int] | Select[int]

_COPY_WEIGHT = 0.25
_DECADE_WEIGHT = 2  # of ten times the interactions, which are on another scale on each platform
_INTERACTION_WEIGHTS = {"reposts": 1.0, "comments": 1.0, "likes": 1.0, "views": 0.01}
_INTERACTIONS = sum(
    func.coalesce(Document.engagement[count].as_float(), 0.0) * weight
    for count, weight in _INTERACTION_WEIGHTS.items()
)


class Attention(NamedTuple):
    reports: int = 0
    distinct_reports: int = 0
    sources: int = 0
    interactions: float = 0.0

    @property
    def heat(self) -> float:
        reports = self.distinct_reports + _COPY_WEIGHT * (self.reports - self.distinct_reports)
        return round(reports + self.sources + _DECADE_WEIGHT * math.log10(1 + self.interactions), 2)


def read_attention(session: Session, cases: CaseKeys, window: Window) -> dict[int, Attention]:
    """By their keys, for those that have a report in the window."""
    figures = (
        select(Membership.case_key, func.count(), func.count(Membership.copy_key.distinct()))
        .add_columns(func.count(Document.source.distinct()), func.sum(_INTERACTIONS))
        .join_from(Membership, Membership.document)
        .where(reports_of(cases, window))
        .group_by(Membership.case_key)
    )
    return {row[0]: Attention(*row[1:]) for row in session.execute(figures)}


def reports_of(cases: CaseKeys, window: Window) -> ColumnElement[bool]:
    dated = in_window(Membership.published_at, window)
    return and_(Membership.case_key.in_(cases), *dated, ~Membership.is_comment)
