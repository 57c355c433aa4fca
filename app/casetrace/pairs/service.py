import copy

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from casetrace.core.errors import Conflict, NotFound
from casetrace.core.pagination import Page, PageRequest, page_of_rows
from casetrace.pairs.schemas import PairRead, PairSetRead
from casetrace.pairs.tables import Pair, PairSet, Split


def create_pair_set(session: Session, name: str) -> PairSet:
    pair_set = PairSet(name=name)
    session.add(pair_set)
    try:
        session.flush()
    except IntegrityError:
        raise Conflict(
            "pair_set_exists", f"A pair set named {name!r} exists. Choose another name."
        ) from None
    return pair_set


def get_pair_set(session: Session, name: str, *, lock: bool = False) -> PairSet:
    query = select(PairSet).filter_by(name=name)
    pair_set = session.scalar(query.with_for_update() if lock else query)
    if pair_set is None:
        raise NotFound(
            "pair_set_not_found",
            f"No pair set is named {name!r}. Create it with POST /v1/pair-sets.",
        )
    return pair_set


def list_pair_sets(session: Session, page: PageRequest) -> Page[PairSetRead]:
    return page_of_rows(session, select(PairSet), PairSet.key, page, PairSetRead.model_validate)


def list_pairs(
    session: Session, pair_set: PairSet, split: Split | None, page: PageRequest
) -> Page[PairRead]:
    query = select(Pair).filter_by(pair_set_key=pair_set.key)
    if split is not None:
        query = query.filter_by(split=split)
    return page_of_rows(session, query, Pair.key, page, PairRead.model_validate)


def delete_pairs(session: Session, pair_set: PairSet, most: int) -> bool:
    """Its oldest, and whether it had any. The caller holds the set's lock."""
    oldest = select(Pair.key).filter_by(pair_set_key=pair_set.key).order_by(Pair.key).limit(most)
    statement = delete(Pair).where(Pair.key.in_(oldest.correlate(None)))
    deleted = session.connection().execute(statement.returning(Pair.split, Pair.label)).all()
    counts = copy.deepcopy(pair_set.label_counts)  # a change in place would not be saved
    for split, label in deleted:
        counts[split][label] -= 1
    pair_set.label_counts = counts
    return bool(deleted)
