"""Users' renames, annotations, merges, new cases and moves."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from casetrace.cases import service
from casetrace.cases.annotations import absorbed_by, distinct_tags
from casetrace.cases.changes.change_set import ChangeSet, Merge
from casetrace.cases.changes.commit import commit
from casetrace.cases.features import FeatureStore, load_reader
from casetrace.cases.members import Member
from casetrace.cases.schemas import CaseCreate, CaseRead, CaseUpdate, CorrectionRead, Move
from casetrace.cases.tables import Case, Correction, CorrectionType, Membership, Pin
from casetrace.core.errors import Invalid
from casetrace.corpora.service import get_corpus
from casetrace.corpora.tables import Corpus
from casetrace.db.database import Database
from casetrace.db.tables import in_chunks
from casetrace.documents.tables import Document

_IDS_SHOWN = 5


def update(database: Database, case_id: str, request: CaseUpdate, key_name: str | None) -> CaseRead:
    with database.write() as session:
        case = service.require_unmerged(session, service.lock_case(session, case_id))
        change_set = ChangeSet(session, case.corpus, "correction")
        # A case that is sent back whole has its automatic name, which would replace the short one.
        is_echo = request.name == case.name and len(request.model_fields_set) > 1
        if "name" in request.model_fields_set and not is_echo:
            record_correction(change_set, "rename", key_name, case_key=case.key, name=request.name)
        if changed := _changed_annotations(case, request):
            overridden = [each.key for each in absorbed_by(session, case)]
            columns = {"annotation": changed, "overridden_keys": overridden}
            record_correction(change_set, "annotation", key_name, (), case_key=case.key, **columns)
        change_set.renamed.add(case.key)
        commit(change_set)
        return CaseRead.model_validate(case)


def _changed_annotations(case: Case, request: CaseUpdate) -> dict[str, Any]:
    """A client that sends a whole case back does not mean to fix its automatic stage."""
    wanted = {
        "stage": (request.stage, case.stage if request.stage else case.given_stage),
        "tags": (distinct_tags(request.tags or ()), case.tags),
        "note": (request.note or None, case.note),
        "muted": (request.muted, case.muted),
    }
    given = request.model_fields_set
    return {field: new for field, (new, old) in wanted.items() if field in given and new != old}


def merge(
    database: Database, case_id: str, joining_ids: Sequence[str], key_name: str | None
) -> CaseRead:
    with database.write() as session:
        case = service.require_unmerged(session, service.lock_case(session, case_id))
        if case_id in joining_ids:
            raise Invalid(
                "merge_with_itself", "case_ids: Names the case that the others join. Leave it out."
            )
        ids = list(dict.fromkeys(joining_ids))
        joining = [service.get_case_of(session, case.corpus, each) for each in ids]
        change_set = ChangeSet(session, case.corpus, "correction")
        members = change_set.members_where(Membership.case_key == case.key)
        for other in joining:
            service.require_unmerged(session, other)
            members += change_set.members_where(Membership.case_key == other.key)
            change_set.merges[other.key] = Merge(case.key, "correction")
        record_correction(
            change_set, "merge", key_name, members, case_key=case.key, merged_case_ids=ids
        )
        for member in members:
            member.merge_pinned = True
        commit(change_set)
        return CaseRead.model_validate(case)


def create_case(
    database: Database, corpus_name: str, request: CaseCreate, key_name: str | None
) -> CaseRead:
    with _moving(database, corpus_name, request.document_ids) as (change_set, members):
        _check_unmoved(change_set, request.from_cases, request.document_ids)
        rest = []
        if request.from_case_id is not None:
            _check_holds(change_set, request.from_case_id, request.document_ids)
            rest = _rest_of(change_set, request.from_case_id, members) if request.pin_rest else []
        case_key = change_set.open_case()
        _move(change_set, "new_case", key_name, members, rest, case_key=case_key, name=request.name)
        _check_comments(change_set, request.document_ids, members, case_key)
        change_set.corpus.has_early_cases |= not change_set.corpus.activations
        return CaseRead.model_validate(change_set.session.get_one(Case, case_key))


def move(
    database: Database, corpus_name: str, request: Move, key_name: str | None
) -> CorrectionRead:
    with _moving(database, corpus_name, request.document_ids) as (change_set, members):
        case_key = _case_key(change_set, request.case_id)
        _check_unmoved(change_set, request.from_cases, request.document_ids)
        correction = _move(change_set, "move", key_name, members, case_key=case_key)
        _check_comments(change_set, request.document_ids, members, case_key)
        return service.read_correction(change_set.session, correction)


@contextmanager
def _moving(
    database: Database, corpus_name: str, document_ids: Sequence[str]
) -> Iterator[tuple[ChangeSet, list[Member]]]:
    """A transaction with the reports among these, and features for those that lacked them."""
    with database.read() as session:
        corpus = get_corpus(session, corpus_name)
        store = FeatureStore(corpus)
        store.extract_ahead(session, _missing(session, store, _keys(session, corpus, document_ids)))
    with database.write() as session:
        corpus = get_corpus(session, corpus_name, lock=True)
        keys = _keys(session, corpus, document_ids)
        change_set = ChangeSet(session, corpus, "correction")
        members = change_set.members(keys)
        anew = store.store(session, _missing(session, store, keys))
        uncopied = [member.document_key for member in members if member.copy_key is None]
        if unread := anew.keys() | uncopied:
            for key, signature in load_reader(session, corpus).signatures(session, unread).items():
                change_set.held[key].copy_key = signature.copy_key
                change_set.held[key].silent = signature.is_silent
        yield change_set, members


def _move(
    change_set: ChangeSet,
    kind: CorrectionType,
    key_name: str | None,
    members: Sequence[Member],
    staying: Sequence[Member] = (),
    **columns: Any,
) -> Correction:
    correction = record_correction(change_set, kind, key_name, members, **columns)
    _pin(change_set.session, correction, staying, stays=True)
    for member in members:
        member.move_key = correction.key
    for member in staying:
        member.merge_pinned = True
    if correction.name is not None and correction.case_key is not None:
        change_set.renamed.add(correction.case_key)
    commit(change_set)
    return correction


def record_correction(
    change_set: ChangeSet,
    kind: CorrectionType,
    key_name: str | None,
    pinned: Sequence[Member] = (),
    **columns: Any,
) -> Correction:
    correction = Correction(
        id=uuid.uuid4().hex,
        corpus_key=change_set.corpus.key,
        type=kind,
        key_name=key_name,
        **columns,
    )
    change_set.session.add(correction)
    change_set.session.flush()
    _pin(change_set.session, correction, pinned, stays=False)
    return correction


def _pin(
    session: Session, correction: Correction, pinned: Sequence[Member], *, stays: bool
) -> None:
    pin = insert(Pin).values(correction_key=correction.key, stays=stays)
    for members in in_chunks(pinned):
        session.connection().execute(pin, [{"document_key": each.document_key} for each in members])


def _case_key(change_set: ChangeSet, case_id: str | None) -> int | None:
    if case_id is None:
        return None
    case = service.get_case_of(change_set.session, change_set.corpus, case_id)
    return service.require_unmerged(change_set.session, case).key


def _rest_of(change_set: ChangeSet, case_id: str, leaving: Sequence[Member]) -> list[Member]:
    members = change_set.members_where(Membership.case_key == _case_key(change_set, case_id))
    gone = {member.document_key for member in leaving}
    return [each for each in members if each.document_key not in gone]


def _keys(session: Session, corpus: Corpus, document_ids: Sequence[str]) -> list[int]:
    key_of: dict[str, int] = {}
    for ids in in_chunks(document_ids):
        query = select(Document.id, Document.key).filter_by(corpus_key=corpus.key)
        key_of.update(session.execute(query.where(Document.id.in_(ids))).all())
    if unknown := [each for each in document_ids if each not in key_of]:
        raise Invalid(
            "unknown_documents",
            f"document_ids: Corpus {corpus.name!r} does not have {_listed(unknown)}. "
            "Nothing was changed.",
        )
    return [key_of[each] for each in document_ids]


def _missing(session: Session, store: FeatureStore, document_keys: Sequence[int]) -> list[int]:
    queries = (store.missing(Document.key.in_(keys)) for keys in in_chunks(document_keys))
    return [key for query in queries for key in session.scalars(query)]


def _check_holds(change_set: ChangeSet, case_id: str, document_ids: Sequence[str]) -> None:
    expected = dict.fromkeys(document_ids, _case_key(change_set, case_id))
    if elsewhere := _not_in(change_set, expected):
        raise Invalid(
            "documents_not_in_case",
            f"document_ids: Case {case_id!r} does not hold {_listed(elsewhere)}. "
            "Nothing was changed.",
        )


def _check_unmoved(
    change_set: ChangeSet, seen_in: Mapping[str, str | None], document_ids: Sequence[str]
) -> None:
    """One that has only gone along with its case, in a merge, has not moved."""
    heirs: dict[str | None, int] = {
        case_id: change_set.heir(
            service.get_case_of(change_set.session, change_set.corpus, case_id).key
        )
        for case_id in set(seen_in.values())
        if case_id is not None
    }
    expected = {each: heirs.get(seen_in[each]) for each in document_ids if each in seen_in}
    if moved := _not_in(change_set, expected):
        raise Invalid(
            "documents_not_in_case",
            f"from_cases: These are somewhere else by now: {_listed(moved)}. Nothing was changed.",
        )


def _check_comments(
    change_set: ChangeSet,
    document_ids: Sequence[str],
    reports: Sequence[Member],
    case_key: int | None,
) -> None:
    """After a move, which may name comments only if they come along with their parents."""
    if len(reports) == len(document_ids):
        return
    expected = dict.fromkeys(document_ids, case_key)
    if left_behind := _not_in(change_set, expected) if reports else document_ids:
        raise Invalid(
            "comment_follows_parent",
            "document_ids: A comment is always in its parent's case. Move the parent of "
            f"{_listed(left_behind)}, or post it with another comment_of. Nothing was changed.",
        )


def _not_in(change_set: ChangeSet, expected: Mapping[str, int | None]) -> list[str]:
    """The ids of the documents that are not in the case that is expected of them."""
    homes = select(Document.id, Membership.case_key).join(Membership)
    homes = homes.where(Document.corpus_key == change_set.corpus.key)
    queries = (homes.where(Document.id.in_(ids)) for ids in in_chunks(list(expected)))
    home_of = {id_: key for query in queries for id_, key in change_set.session.execute(query)}
    return [each for each, case_key in expected.items() if home_of[each] != case_key]


def _listed(ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _IDS_SHOWN:,} more" if len(ids) > _IDS_SHOWN else ""
    return ", ".join(repr(each[:100]) for each in ids[:_IDS_SHOWN]) + more
