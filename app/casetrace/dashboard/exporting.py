"""Reads a corpus's documents and their cases for an export."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select
from sqlalchemy.orm import Session

from casetrace.cases.service import get_case_of, heir_of
from casetrace.cases.tables import Case, Membership
from casetrace.core.errors import NotFound
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.parameters import CaseParameters, DocumentParameters
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks
from casetrace.documents.tables import Document
from casetrace.files.exports import CASES, Export, ExportedDocument
from casetrace.files.exports.reading import RowReader

_CASE_NAME = func.coalesce(Case.given_name, Case.automatic_name)


def export_documents(
    database: Database, corpus_name: str, wanted: DocumentParameters
) -> tuple[str, Export]:
    """A name for the file, and its content. A merged case's id stands for its heir."""
    with database.read() as session:
        corpus = get_corpus(session, corpus_name)
        members = and_(*wanted.of_documents(session, corpus), *wanted.of_memberships())
        if wanted.case_id is not None:
            case = heir_of(session, get_case_of(session, corpus, wanted.case_id))
            name, cases = case.id[:8], Case.key == case.key
        elif wanted == DocumentParameters():
            name, cases = "cases", Case.corpus_key == corpus.key
        else:
            held = select(Membership.case_key).join(Membership.document).where(members)
            name, cases = "documents", Case.key.in_(held.correlate(None))
    return f"{corpus.name}-{name}", _export(database, corpus, [members], [cases])


def export_cases(
    database: Database, corpus_name: str, wanted: CaseParameters
) -> tuple[str, Export]:
    with database.read() as session:
        corpus = get_corpus(session, corpus_name)
        listed = select(Case.key).where(*wanted.filter_for(corpus).conditions(session, corpus))
        chunks = list(in_chunks(session.scalars(listed.order_by(Case.key)).all()))
    members = [Membership.case_key.in_(keys) for keys in chunks]
    cases = [Case.key.in_(keys) for keys in chunks]
    return f"{corpus.name}-cases", _export(database, corpus, members, cases)


def _export(
    database: Database,
    corpus: Corpus,
    members: Sequence[ColumnElement[bool]],
    cases: Sequence[ColumnElement[bool]],
) -> Export:
    """Each of the conditions chooses a part."""

    def require_corpus(session: Session) -> None:
        if get_corpus(session, corpus.name).key != corpus.key:
            raise NotFound("corpus_not_found", f"Corpus {corpus.name!r} was deleted just now.")

    reader = RowReader(database, require_corpus)
    return Export(
        documents=(row for part in members for row in _documents(reader, part)),
        groups=(row for part in cases for row in _cases(reader, part)),
        timezone=corpus.timezone,
        grouping=CASES,
    )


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
