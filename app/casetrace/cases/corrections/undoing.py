"""Takes back any one correction. Those made since still hold."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import delete, select

from casetrace.cases import service
from casetrace.cases.changes.change_set import ChangeSet
from casetrace.cases.changes.commit import commit
from casetrace.cases.describing import make_searchable
from casetrace.cases.features import FeatureStore
from casetrace.cases.members import Member
from casetrace.cases.placement import arrivals
from casetrace.cases.placement.indexes import Indexes
from casetrace.cases.tables import PIN_MOVES, Case, Correction, Membership, Pin
from casetrace.corpora.tables import Corpus
from casetrace.db.tables import in_chunks


def undo(indexes: Indexes, correction_id: str) -> None:
    with indexes.database.read() as session:
        corpus_name = service.get_correction(session, correction_id).corpus.name
    with indexes.writing(corpus_name) as (session, corpus, cache):
        correction = service.get_correction(session, correction_id)
        change_set = ChangeSet(session, corpus, "correction")
        pins = select(Pin.document_key).filter_by(correction_key=correction.key)
        members = change_set.members_where(Membership.document_key.in_(pins))
        founders = change_set.members(session.scalars(pins.filter_by(stays=False)).all())
        if correction.case_key is not None:
            change_set.renamed.add(correction.case_key)
            if correction.merged_case_ids:
                change_set.members_where(
                    Membership.case_key == change_set.heir(correction.case_key)
                )
                for case_id in correction.merged_case_ids:
                    del change_set.merges[service.get_case(session, case_id).key]
        if correction.type == "known_case" and correction.case is not None:
            _forget_rule(corpus, correction.case)
        session.delete(correction)
        session.flush()
        _pin_again(change_set, list(change_set.held.values()), correction.key)
        if correction.type in ("new_case", "known_case") and correction.case_key is not None:
            _send_back_arrivals(change_set, correction.case_key, founders)
        homeless = [member for member in change_set.held.values() if _arrives_again(member)]
        if corpus.known_count:  # which may claim those that are free now
            homeless += (m for m in members if m.move_key is None and not _arrives_again(m))
        for member in homeless:
            member.due = True
        commit(change_set)
        keys = sorted(member.document_key for member in homeless)[: arrivals.MOST_AT_ONCE]
        arrivals.place(session, corpus, cache, FeatureStore(corpus), keys)


def _forget_rule(corpus: Corpus, case: Case) -> None:
    corpus.known_count -= 1
    case.rule, case.revision = None, corpus.revision + 1  # so that every index drops its examples
    make_searchable(case)


def _arrives_again(member: Member) -> bool:
    """It is free, and neither a run nor its arrival has found it a case, as they might have."""
    return member.by_arrival and member.home_key is None and not member.is_pinned


def _pin_again(change_set: ChangeSet, members: Sequence[Member], undone_key: int) -> None:
    """By the corrections that are left. A later merge or split lets go of one that now leaves."""
    for some in in_chunks(members):
        pins = (
            select(Pin.document_key, Correction.key, ~PIN_MOVES, Pin.stays, Correction.case_key)
            .join(Correction)
            .where(Pin.document_key.in_([member.document_key for member in some]))
            .order_by(Correction.key)
        )
        rows = change_set.session.execute(pins).all()
        for member in some:
            member.move_key, member.merge_pinned = None, False
        for document_key, key, only_holds, *_ in rows:
            if not only_holds:
                change_set.held[document_key].move_key = key
        for document_key, key, only_holds, stays, case_key in rows:
            if not only_holds or case_key is None:
                continue
            member = change_set.held[document_key]
            held_in = member.case_key if stays else change_set.heir(case_key)
            if key > undone_key and change_set.case_of(member) not in (member.case_key, held_in):
                pin = delete(Pin).filter_by(correction_key=key, document_key=document_key)
                change_set.session.connection().execute(pin)
            else:
                member.merge_pinned = True


def _send_back_arrivals(change_set: ChangeSet, case_key: int, founders: Sequence[Member]) -> None:
    """If nothing else holds the case up, what it drew goes where most of its founders do."""
    members = change_set.members_where(Membership.case_key == case_key)
    staying = [member for member in members if change_set.case_of(member) == case_key]
    if any(member.is_pinned or not (member.by_arrival or member.silent) for member in staying):
        return
    destinations = Counter(map(change_set.case_of, founders))
    destination = destinations.most_common(1)[0][0] if destinations else None
    for member in staying:
        member.go_home(destination, member.home_confidence, by_arrival=True)
