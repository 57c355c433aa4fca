"""Keeps each comment in the case of the document that it comments on."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import InstrumentedAttribute

from casetrace.cases.changes.change_set import CaseChange, ChangeSet
from casetrace.cases.tables import Case, Membership
from casetrace.db.tables import in_chunks
from casetrace.documents.comments import inherit
from casetrace.documents.service import IS_REPORT
from casetrace.documents.tables import Document


class _Found(NamedTuple):
    key: int
    id: str
    comment_of: str | None
    case_key: int | None
    was_comment: bool


def follow_parents(change_set: ChangeSet, moved: Sequence[CaseChange]) -> list[CaseChange]:
    """Once the reports that have `moved` are written. Writes the comments' changes, and gives them.

    A comment that was edited into a report leaves its case.
    """
    seeds = _find(change_set, Document.key, sorted(change_set.reparented))
    affected = {each.id: each for each in seeds if each.comment_of or each.was_comment}
    parents = [*affected, *(each.document_id for each in (*moved, *change_set.deleted_comments))]
    if parents and not _has_comments(change_set):
        parents = []
    while parents:
        replies = _find(change_set, Document.comment_of, parents)
        found = {each.id: each for each in replies if each.id not in affected}
        affected, parents = affected | found, list(found)

    parent_of = {each.id: each.comment_of for each in affected.values() if each.comment_of}
    outside = _find(change_set, Document.id, sorted(set(parent_of.values()) - affected.keys()))
    case_of = inherit(parent_of, {each.id: each.case_key for each in outside})

    changes, alike = change_set.deleted_comments.copy(), defaultdict(list)
    for each in sorted(affected.values()):
        case_key, is_comment = case_of.get(each.id), each.comment_of is not None
        if (case_key, is_comment) != (each.case_key, each.was_comment):
            alike[case_key, is_comment].append(each.key)
        if case_key != each.case_key:
            changes.append(CaseChange(each.id, each.case_key, case_key))
    for (case_key, is_comment), keys in alike.items():
        _write(change_set, keys, case_key, is_comment=is_comment)
    return changes


def count_comments(cases: Mapping[int, Case], changes: Sequence[CaseChange]) -> None:
    """By the changes alone, as one case can have a million."""
    gained = Counter(change.now for change in changes)
    gained.subtract(change.was for change in changes)
    for key, count in gained.items():
        if key is not None:
            cases[key].comment_count += count


def _has_comments(change_set: ChangeSet) -> bool:
    comments = select(Document.key).filter_by(corpus_key=change_set.corpus.key).where(~IS_REPORT)
    return change_set.session.scalar(comments.limit(1)) is not None


def _find(
    change_set: ChangeSet, column: InstrumentedAttribute[Any], values: Sequence[object]
) -> Iterator[_Found]:
    query = select(Document.key, Document.id, Document.comment_of)
    query = query.add_columns(Membership.case_key, Membership.is_comment).join(Membership)
    if column is not Document.key:  # by key, SQLite would read the whole corpus's index instead
        query = query.where(Document.corpus_key == change_set.corpus.key)
    for some in in_chunks(values):
        yield from map(_Found._make, change_set.session.execute(query.where(column.in_(some))))


def _write(
    change_set: ChangeSet, document_keys: Sequence[int], case_key: int | None, *, is_comment: bool
) -> None:
    statement = update(Membership).values(
        is_comment=is_comment,
        case_key=case_key,
        assignment="none" if case_key is None else "assigned",
        confidence=None if case_key is None else 1.0,
    )
    for keys in in_chunks(document_keys):
        change_set.session.connection().execute(statement.where(Membership.document_key.in_(keys)))
