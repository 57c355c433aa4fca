"""Stores a batch of pairs in one transaction."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from casetrace.core.schemas import digest
from casetrace.core.settings import Settings
from casetrace.db.database import Database
from casetrace.db.tables import Rows, in_chunks
from casetrace.pairs.intake import admit_request
from casetrace.pairs.schemas import PairReceipt, PairWrite
from casetrace.pairs.service import get_pair_set
from casetrace.pairs.tables import Pair, PairSet


def post_pairs(
    settings: Settings, database: Database, set_name: str, given: Sequence[object]
) -> PairReceipt:
    rows = prepare_rows(admit_request(PairWrite, given, settings), Counter())
    with database.write() as session:
        created, updated = store_rows(session, get_pair_set(session, set_name, lock=True), rows)
    return PairReceipt(created=created, updated=updated, unchanged=len(rows) - created - updated)


def prepare_rows(pairs: Iterable[PairWrite], seen: Counter[str]) -> Rows:
    """The slow part, to do before the write transaction. The batches of one file share `seen`.

    A pair is known by its split, its texts in order, and how often those came before it. So a
    published set keeps the repeats that its scores count, and posting it again adds nothing.
    """
    rows = {}
    for pair in pairs:
        content = digest([pair.split, pair.text_a, pair.text_b])[:32]
        identity = f"{content}-{seen[content]}"  # stored, so its form can never change
        seen[content] += 1
        rows[identity] = vars(pair) | {"identity": identity}
    return rows


def store_rows(session: Session, pair_set: PairSet, rows: Rows) -> tuple[int, int]:
    """Returns the numbers created and updated. The caller holds the set's lock."""
    counts = copy.deepcopy(pair_set.label_counts)  # a change in place would not be saved
    new, relabelled = dict(rows), []
    for key, identity, old_label in _find_stored(session, pair_set, list(rows)):
        row = new.pop(identity)
        if row["label"] != old_label:
            relabelled.append({"key": key, "label": row["label"]})
            counts[row["split"]][old_label] -= 1
            counts[row["split"]][row["label"]] += 1
    for row in new.values():
        counts[row["split"]][row["label"]] += 1

    if relabelled:
        session.execute(update(Pair), relabelled)
    if new:
        session.execute(insert(Pair).values(pair_set_key=pair_set.key), list(new.values()))
    pair_set.label_counts = counts
    return len(new), len(relabelled)


def count_changes(session: Session, pair_set: PairSet, rows: Rows) -> tuple[int, int]:
    """What `store_rows` would return."""
    found = _find_stored(session, pair_set, list(rows))
    changes = [rows[identity]["label"] != label for _, identity, label in found]
    return len(rows) - len(changes), sum(changes)


def _find_stored(
    session: Session, pair_set: PairSet, identities: list[str]
) -> Iterator[tuple[int, str, int]]:
    stored = select(Pair.key, Pair.identity, Pair.label).filter_by(pair_set_key=pair_set.key)
    for some in in_chunks(identities):
        yield from session.execute(stored.where(Pair.identity.in_(some)))
