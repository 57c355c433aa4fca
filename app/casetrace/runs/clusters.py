"""Keeps stored clusters and topics true to the documents that are left."""

from collections.abc import Iterable, Sequence
from itertools import chain

from sqlalchemy import Select, and_, func, select, update
from sqlalchemy.orm import Session

import casetrace_models
from casetrace.documents.service import IS_REPORT, for_library
from casetrace.documents.tables import Document
from casetrace.documents.unreadable import converted, headline_of
from casetrace.runs.tables import Assignment, Cluster, Representative, Run
from casetrace_models import fold, plain_text


def clusters_holding(session: Session, document_keys: Sequence[int]) -> list[Cluster]:
    membership = and_(Assignment.run_key == Cluster.run_key, Assignment.cluster == Cluster.cluster)
    query = select(Cluster).join(Assignment, membership)
    return list(session.scalars(query.where(Assignment.document_key.in_(document_keys))).unique())


def runs_holding(session: Session, document_keys: Sequence[int]) -> list[Run]:
    run_keys = select(Assignment.run_key).where(Assignment.document_key.in_(document_keys))
    return list(session.scalars(select(Run).where(Run.key.in_(run_keys))))


def refresh_after_deletion(session: Session, cluster: Cluster) -> None:
    """Count the cluster again and see that it has a name, and only words that its documents have.

    One with no documents is removed.
    """
    members = (
        select(Document)
        .join(Assignment, Assignment.document_key == Document.key)
        .where(Assignment.run_key == cluster.run_key, Assignment.cluster == cluster.cluster)
        .where(IS_REPORT)
    )
    extent = members.with_only_columns(
        func.count(Document.key), func.min(Document.published_at), func.max(Document.published_at)
    )
    size, first, last = session.execute(extent).one()
    if not size:
        comments = update(Assignment).filter_by(run_key=cluster.run_key, cluster=cluster.cluster)
        session.connection().execute(comments.values(cluster=None, confidence=0))
        session.delete(cluster)
        return
    cluster.size, cluster.first_published_at, cluster.last_published_at = size, first, last
    forms = [[each["text"], *each.get("aliases", [])] for each in cluster.elements]
    gone = _unused(session, members, [*cluster.keywords, *chain.from_iterable(forms)])
    cluster.keywords = [word for word in cluster.keywords if word not in gone]
    left = ([name for name in names if name not in gone] for names in forms)
    cluster.elements = [
        element | {"text": names[0], "aliases": names[1:], "count": min(element["count"], size)}
        for element, names in zip(cluster.elements, left, strict=True)
        if names
    ]
    if not cluster.representatives:
        originals_first = Document.repost_of.is_not(None)
        surest = members.order_by(originals_first, Assignment.confidence.desc(), Document.key)
        heir = session.scalars(surest.limit(1)).one()
        title = headline_of(for_library(heir))
        cluster.representatives.append(Representative(rank=0, document_key=heir.key, title=title))


def forget_topic_words(
    session: Session,
    runs: Sequence[Run],
    deleted: Sequence[casetrace_models.Document],
    *,
    were_edited: bool = False,
) -> None:
    """Take out the words that only deleted documents had. The runs are of one corpus.

    An edited document may have had any word when a run read it.
    """
    words = {word for run in runs for topic in run.topics for word in topic}
    if not words:
        return
    if not were_edited:
        text = _as_read(
            (converted(fold, part) for each in deleted for part in (each.title, each.text)),
            (element.text for each in deleted for element in each.elements),
        )
        words = {word for word in words if plain_text(fold(word)) in text}
    corpus = select(Document).where(Document.corpus_key == runs[0].corpus_key)
    if gone := _unused(session, corpus, words):
        for run in runs:
            run.topics = [[word for word in topic if word not in gone] for topic in run.topics]


def _unused(session: Session, documents: Select[Document], words: Iterable[str]) -> set[str]:
    """Reads only until it has met every word, which is soon unless one is gone."""
    missing = {word: plain_text(fold(word)) for word in words}
    texts = documents.with_only_columns(Document.key, Document.search_text, Document.elements)
    last_key, count = 0, 20
    while missing:
        page = texts.where(Document.key > last_key).order_by(Document.key).limit(count)
        if not (rows := session.execute(page).all()):
            break
        given = (element["text"] for row in rows for element in row.elements)
        text = _as_read((row.search_text for row in rows), given)
        missing = {word: form for word, form in missing.items() if form not in text}
        last_key, count = rows[-1].key, min(4 * count, 500)
    return set(missing)


def _as_read(folded_texts: Iterable[str], elements: Iterable[str]) -> str:
    """One text that holds the words as the library spells them."""
    texts = [*folded_texts, *(converted(fold, element) for element in elements)]
    return "\n".join(converted(plain_text, text) for text in texts)
