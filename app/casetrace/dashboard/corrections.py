"""The corrections in force and, for whoever is about to undo one, what each does."""

from collections import defaultdict

from sqlalchemy import case as sql_case
from sqlalchemy import select
from sqlalchemy.orm import Session, aliased, joinedload

from casetrace.cases.service import heir_of, read_correction
from casetrace.cases.tables import PIN_MOVES, Case, Correction, CorrectionType, Membership, Pin
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.corpora.tables import Corpus
from casetrace.dashboard.briefs import briefs_by_key
from casetrace.dashboard.schemas import Effect, ListedCorrection, Origin

_ORIGINS_SHOWN = 10
_REPORTS_SHOWN = 3  # of each origin


def list_corrections(
    session: Session,
    corpus: Corpus,
    page: PageRequest,
    kind: CorrectionType | None,
    *,
    with_effect: bool,
) -> Page[ListedCorrection]:
    def present(correction: Correction) -> ListedCorrection:
        effect = _effect(session, correction) if with_effect else None
        return ListedCorrection(**dict(read_correction(session, correction)), effect=effect)

    query = select(Correction).filter_by(corpus_key=corpus.key).options(joinedload(Correction.case))
    if kind is not None:
        query = query.filter_by(type=kind)
    return page_of_rows(session, query, Correction.key, page, present, descending=True)


def _effect(session: Session, correction: Correction) -> Effect:
    by_origin: dict[tuple[Case | None, bool], list[int]] = defaultdict(list)
    for (case_key, moved_again), document_keys in _homes_without(session, correction).items():
        home = None if case_key is None else session.get_one(Case, case_key)
        origin = home and _parted(session, home, correction)
        if correction.type != "merge" or (origin and origin.id in correction.merged_case_ids):
            by_origin[None if moved_again else origin, moved_again] += document_keys
    largest = sorted(by_origin.items(), key=lambda each: -len(each[1]))[:_ORIGINS_SHOWN]
    briefs = briefs_by_key(session, [key for _, keys in largest for key in keys[:_REPORTS_SHOWN]])
    stayers = select(Pin).filter_by(correction_key=correction.key, stays=True).exists()
    return Effect(
        case_name=heir_of(session, correction.case).short_name if correction.case else None,
        count=sum(map(len, by_origin.values())),
        pins_rest=session.scalars(select(stayers)).one(),
        origins=[
            Origin(
                case_id=case.id if case else None,
                case_name=(case.short_name or None) if case else None,
                moved_again=moved_again,
                count=len(keys),
                reports=[briefs[key] for key in keys[:_REPORTS_SHOWN]],
            )
            for (case, moved_again), keys in largest
        ],
    )


def _homes_without(
    session: Session, correction: Correction
) -> dict[tuple[int | None, bool], list[int]]:
    """Its reports' keys, the most typical first.

    By the case of their earlier move or else their home, and by whether they were moved again.
    """
    own = aliased(Pin)
    moves = select(Correction.case_key).join(Pin)
    moves = moves.where(Pin.document_key == own.document_key, PIN_MOVES)
    earlier = moves.where(Correction.key < correction.key)
    latest = earlier.order_by(Correction.key.desc()).limit(1).scalar_subquery()
    home = sql_case((earlier.exists(), latest), else_=Membership.home_key)
    pinned = (
        select(home, moves.where(Correction.key > correction.key).exists(), own.document_key)
        .join_from(own, Membership, Membership.document_key == own.document_key)
        .where(own.correction_key == correction.key, ~own.stays)
        .order_by(Membership.home_confidence.desc().nulls_last(), own.document_key)
    )
    homes = defaultdict(list)
    for case_key, moved_again, document_key in session.execute(pinned):
        homes[case_key, moved_again].append(document_key)
    return homes


def _parted(session: Session, case: Case, correction: Correction) -> Case:
    """The case's heir, had this correction merged nothing."""
    while case.merged_into_key is not None and case.id not in correction.merged_case_ids:
        case = session.get_one(Case, case.merged_into_key)
    return case
