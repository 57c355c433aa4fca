"""Keeps what is needed to go back to a run that was active before."""

from collections.abc import Mapping

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.tables import Case, ClusterCase, FormerHome
from casetrace.corpora.tables import Corpus
from casetrace.documents.tables import Document
from casetrace.runs.tables import Run


def remember(
    change_set: ChangeSet, run: Run, matched: Mapping[int, int], versions: Mapping[int, int]
) -> None:
    connection, activation = change_set.session.connection(), change_set.corpus.activations
    connection.execute(delete(ClusterCase).filter_by(run_key=run.key))
    if matched:
        clusters = [{"cluster": cluster, "case_key": key} for cluster, key in matched.items()]
        statement = insert(ClusterCase).values(run_key=run.key, activation=activation)
        connection.execute(statement, clusters)
    homes = [
        {
            "document_key": was.document_key,
            "document_version": versions[was.document_key],
            "case_key": was.case_key,
            "confidence": was.confidence,
        }
        for was, now in change_set.changes()
        if was.case_key not in (None, now.case_key)
    ]
    if homes:
        connection.execute(insert(FormerHome).values(activation=activation), homes)
    prune(change_set.session, change_set.corpus)


def prune(session: Session, corpus: Corpus) -> None:
    """Forget the former homes that no rollback to one of the corpus's runs would recall."""
    runs = select(Run.key).where(Run.corpus_key == corpus.key)
    oldest = select(func.min(ClusterCase.activation)).where(ClusterCase.run_key.in_(runs))
    useless = delete(FormerHome).where(
        FormerHome.case_key.in_(select(Case.key).filter_by(corpus_key=corpus.key)),
        FormerHome.activation <= (session.scalar(oldest) or corpus.activations),
    )
    session.connection().execute(useless)


def recall(
    session: Session, run: Run
) -> tuple[dict[int, int], dict[int, tuple[int, float | None]]]:
    """Each cluster's case, and the home of each document that later runs took out of one."""
    clusters = session.scalars(select(ClusterCase).filter_by(run_key=run.key)).all()
    if not clusters:
        return {}, {}
    since = (
        select(FormerHome.document_key, FormerHome.case_key, FormerHome.confidence)
        .join(Document)
        .where(
            Document.corpus_key == run.corpus_key, Document.version == FormerHome.document_version
        )
        .where(FormerHome.activation > clusters[0].activation)
        .order_by(FormerHome.activation.desc())  # so that the earliest wins
    )
    homes = {key: (case_key, confidence) for key, case_key, confidence in session.execute(since)}
    return {each.cluster: each.case_key for each in clusters}, homes
