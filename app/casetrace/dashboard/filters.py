"""Which cases, and which of a case's documents, a request asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from fastapi import Query
from sqlalchemy import ColumnElement, SQLColumnExpression, and_, exists, false, or_, select
from sqlalchemy.orm import Session

from casetrace.cases.describing import as_lines
from casetrace.cases.tables import Case, CaseStatus, Membership
from casetrace.core.times import Window
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.schemas import DocumentKind, SearchScope
from casetrace.documents.queries import ANYTHING, AllOf, occurs_in
from casetrace.documents.service import in_window
from casetrace.documents.tables import Document
from casetrace_models import Lexicon, Stage, fold

Kind = Annotated[DocumentKind | None, Query(description="Only reports, or only comments.")]
Tags = Annotated[
    list[str] | None, Query(max_length=20, description="Repeat it to ask for all of several.")
]
QueryText = Annotated[
    str,
    Query(
        max_length=500,
        description="Words that must all occur, with OR, NOT, brackets and quoted phrases.",
        examples=["(北京 OR 上海) 火灾 NOT 演练"],
    ),
]
Region = Annotated[
    str, Query(max_length=200, description="A place. Also finds the cases of those inside it.")
]


@dataclass(frozen=True, kw_only=True)
class CaseFilter:
    status: CaseStatus = "open"
    words: str = ""
    scope: SearchScope = "auto"
    query: AllOf = ANYTHING
    case_keys: Sequence[int] = ()
    elements: Sequence[str] = ()
    region: str = ""
    tags: Sequence[str] = ()
    stage: Stage | None = None
    muted: bool | None = None
    known: bool | None = None
    min_size: int = 0
    window: Window = field(default_factory=Window)
    created_since: datetime | None = None

    def conditions(self, session: Session, corpus: Corpus) -> list[ColumnElement[bool]]:
        listed = and_(Case.corpus_key == corpus.key, Case.status == self.status)
        conditions = [listed, Case.size >= self.min_size]
        lexicon = Lexicon().with_aliases(corpus.aliases if self.elements or self.region else {})
        for element in filter(str.strip, self.elements):
            conditions.append(_has_line(Case.element_text, lexicon.spellings(element)))
        if self.region.strip():
            places = lexicon.spellings(self.region, as_region=True)
            conditions.append(_has_line(Case.region_text, places))
        for tag in filter(str.strip, self.tags):
            conditions.append(_has_line(Case.tag_text, [fold(" ".join(tag.split()))]))
        if self.stage is not None:
            conditions.append(Case.stage == self.stage)
        if self.muted is not None:
            conditions.append(Case.muted == self.muted)
        if self.known is not None:
            conditions.append(Case.rule.is_not(None) == self.known)
        if self.created_since is not None:
            conditions.append(Case.created_at >= self.created_since)
        if self.window != Window():
            conditions.append(exists().where(members_of(Case.key, self.window)))
        if words := sorted(set(fold(self.words).split())):
            conditions.append(self._search(session, corpus, listed, words))
        if self.case_keys:
            conditions.append(Case.key.in_(self.case_keys))
        if self.query.parts:
            conditions.append(self._answers_query())
        return conditions

    def _answers_query(self) -> ColumnElement[bool]:
        """By its summary, together with any one of its reports."""
        in_summary = self.query.condition(occurs_in(Case.search_text))
        if self.scope == "summary":
            return in_summary
        together = self.query.condition(occurs_in(Case.search_text, Document.search_text))
        reports = select(Membership.document_key).join(Membership.document).correlate(Case)
        return reports.where(members_of(Case.key), together).exists() | (
            in_summary & (Case.size == 0)
        )

    def _search(
        self, session: Session, corpus: Corpus, listed: ColumnElement[bool], words: list[str]
    ) -> ColumnElement[bool]:
        """Documents are the last resort: they are slow to read, and mention much in passing."""
        in_summary = _holds(Case.search_text, words)
        if self.scope == "summary" or (
            self.scope == "auto" and session.scalar(select(exists().where(listed, in_summary)))
        ):
            return in_summary
        mentioning = (
            select(Membership.case_key)
            .join(Membership.document)
            .where(Document.corpus_key == corpus.key, _holds(Document.search_text, words))
            .where(~Membership.is_comment)
            .where(Document.key > 0)  # makes SQLite read them as they are stored, not by date
        )
        return in_summary | Case.key.in_(mentioning)


def members_of(
    case_key: int | SQLColumnExpression[int],
    window: Window = Window(),  # noqa: B008 - it is frozen
    kind: DocumentKind | None = "report",
) -> ColumnElement[bool]:
    """Its reports, unless `kind` asks for the comments or, as None, for both."""
    conditions = in_window(Membership.published_at, window)
    if kind is not None:
        conditions.append(Membership.is_comment == (kind == "comment"))
    return and_(Membership.case_key == case_key, *conditions)


def _has_line(text: SQLColumnExpression[str], names: list[str]) -> ColumnElement[bool]:
    return or_(false(), *(text.contains(as_lines([name]), autoescape=True) for name in names))


def _holds(text: SQLColumnExpression[str], words: list[str]) -> ColumnElement[bool]:
    return and_(*(text.contains(word, autoescape=True) for word in words))
