"""Reads a run's result for an export."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Select, select
from sqlalchemy.orm import InstrumentedAttribute

from casetrace.db.database import Database
from casetrace.documents.tables import Document
from casetrace.files.exports import Export, ExportedDocument
from casetrace.files.exports.reading import RowReader
from casetrace.runs.service import get_run, require_success
from casetrace.runs.tables import Assignment, Cluster, Representative, Run


def export_run(database: Database, run_id: str) -> tuple[str, Export]:
    """A name for the file, and its content."""
    with database.read() as session:
        run = require_success(get_run(session, run_id))
        corpus = run.corpus
    reader = RowReader(database, lambda session: get_run(session, run_id))
    export = Export(
        documents=_documents(reader, run),
        groups=_clusters(reader, run),
        timezone=corpus.timezone,
    )
    return f"{corpus.name}-{run.id[:8]}", export


def _documents(reader: RowReader, run: Run) -> Iterator[tuple[ExportedDocument, dict[str, Any]]]:
    name = _name_of(run, Assignment.cluster).scalar_subquery()
    query = (
        select(Assignment.document_key, Document, Assignment.cluster, name, Assignment.confidence)
        .join(Document, Document.key == Assignment.document_key)
        .where(Assignment.run_key == run.key)
    )
    rows = reader.all_rows(query, Assignment.document_key)
    for _, document, cluster, cluster_name, confidence in rows:
        yield document, {"cluster": cluster, "cluster_name": cluster_name, "confidence": confidence}


def _clusters(reader: RowReader, run: Run) -> Iterator[dict[str, Any]]:
    name = _name_of(run, Cluster.cluster).scalar_subquery().label("name")
    query = select(*Cluster.__table__.columns, name).where(Cluster.run_key == run.key)
    for row in reader.all_rows(query, Cluster.cluster):
        yield row._asdict() | {"elements": [element["text"] for element in row.elements]}


def _name_of(run: Run, cluster: InstrumentedAttribute[Any]) -> Select[str]:
    titles = select(Representative.title).filter_by(run_key=run.key, cluster=cluster)
    return titles.order_by(Representative.rank).limit(1)
