"""Reads a run's result for an export.

A page at a time, each in a transaction of its own: a download that is slow or broken off holds no
connection.
"""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Row, Select, select
from sqlalchemy.orm import InstrumentedAttribute

from casetrace.database import Database
from casetrace.documents.tables import Document
from casetrace.exports import Export, ExportedDocument
from casetrace.runs.service import get_run, require_success
from casetrace.runs.tables import Assignment, Cluster, Representative, Run

_ROWS_PER_QUERY = 250


def export_run(database: Database, run_id: str) -> tuple[str, Export]:
    """A name for the file, and its content."""
    with database.read() as session:
        run = require_success(get_run(session, run_id))
        corpus = run.corpus
    export = Export(
        documents=_documents(database, run),
        groups=_clusters(database, run),
        timezone=corpus.timezone,
    )
    return f"{corpus.name}-{run.id[:8]}", export


def _documents(database: Database, run: Run) -> Iterator[tuple[ExportedDocument, dict[str, Any]]]:
    name = _name_of(run, Assignment.cluster).scalar_subquery()
    query = (
        select(Assignment.document_key, Document, Assignment.cluster, name, Assignment.confidence)
        .join(Document, Document.key == Assignment.document_key)
        .where(Assignment.run_key == run.key)
    )
    rows = _all_rows(database, run, query, Assignment.document_key)
    for _, document, cluster, cluster_name, confidence in rows:
        yield document, {"cluster": cluster, "cluster_name": cluster_name, "confidence": confidence}


def _clusters(database: Database, run: Run) -> Iterator[dict[str, Any]]:
    name = _name_of(run, Cluster.cluster).scalar_subquery().label("name")
    query = select(*Cluster.__table__.columns, name).where(Cluster.run_key == run.key)
    for row in _all_rows(database, run, query, Cluster.cluster):
        yield row._asdict() | {"elements": [element["text"] for element in row.elements]}


def _name_of(run: Run, cluster: InstrumentedAttribute[Any]) -> Select[str]:
    titles = select(Representative.title).filter_by(run_key=run.key, cluster=cluster)
    return titles.order_by(Representative.rank).limit(1)


def _all_rows(
    database: Database,
    run: Run,
    query: Select[*tuple[Any, ...]],
    order: InstrumentedAttribute[int],
) -> Iterator[Row[*tuple[Any, ...]]]:
    after = -1
    while True:
        with database.read() as session:
            get_run(session, run.id)  # if it is gone, the download must fail and not just end
            page = query.where(order > after).order_by(order).limit(_ROWS_PER_QUERY)
            rows = session.execute(page).all()
        yield from rows
        if len(rows) < _ROWS_PER_QUERY:
            return
        after = getattr(rows[-1], order.key)
