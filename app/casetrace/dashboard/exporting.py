"""Reads a corpus's documents and their cases for an export."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case_of, heir_of
from casetrace.cases.tables import Case, Membership
from casetrace.core.errors import NotFound
from casetrace.corpora.service import get_corpus
from casetrace.db.database import Database
from casetrace.documents.tables import Document
from casetrace.files.exports import CASES, Export, ExportedDocument
from casetrace.files.exports.reading import RowReader

_CASE_NAME = func.coalesce(Case.given_name, Case.automatic_name)


def export_corpus(database: Database, corpus_name: str, case_id: str | None) -> tuple[str, Export]:
    """A name for the file, and its content. A merged case's id stands for its heir."""
    with database.read() as session:
        corpus = get_corpus(session, corpus_name)
        case = None if case_id is None else heir_of(session, get_case_of(session, corpus, case_id))

    def require_corpus(session: Session) -> None:
        if get_corpus(session, corpus_name).key != corpus.key:
            raise NotFound("corpus_not_found", f"Corpus {corpus_name!r} was deleted just now.")

    reader = RowReader(database, require_corpus)
    members = Membership.case_key == case.key if case else Document.corpus_key == corpus.key
    cases = Case.key == case.key if case else Case.corpus_key == corpus.key
    export = Export(
        documents=_documents(reader, members),
        groups=_cases(reader, cases),
        timezone=corpus.timezone,
        grouping=CASES,
    )
    return f"{corpus.name}-{case.id[:8] if case else 'cases'}", export


def _documents(
    reader: RowReader, wanted: ColumnElement[bool]
) -> Iterator[tuple[ExportedDocument, dict[str, Any]]]:
    query = (
        select(Document.key, Document, Case.id.label("case_id"), _CASE_NAME.label("case_name"))
        .add_columns(Membership.assignment, Membership.confidence)
        .join_from(Document, Membership, Membership.document_key == Document.key)
        .outerjoin(Case, Case.key == Membership.case_key)
        .where(wanted)
    )
    for row in reader.all_rows(query, Document.key):
        yield row.Document, {column: getattr(row, column) for column in CASES.document_columns}


def _cases(reader: RowReader, wanted: ColumnElement[bool]) -> Iterator[dict[str, Any]]:
    query = select(*Case.__table__.columns, Case.id.label("case_id"), _CASE_NAME.label("name"))
    for row in reader.all_rows(query.where(wanted, Case.status == "open"), Case.key):
        yield row._asdict() | {"elements": [element["text"] for element in row.elements]}
