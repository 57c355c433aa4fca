"""Gives every document of a corpus its home under a run. It changes only the ledger."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from casetrace.cases.ledger import Ledger, Merge
from casetrace.cases.matching import Tally, match_clusters
from casetrace.cases.members import Member
from casetrace.runs.tables import Verdict


@dataclass(frozen=True)
class Evidence:
    """All by document key, but for `remembered`, which has case keys by cluster."""

    verdicts: Mapping[int, Verdict]  # only for documents that have not changed since
    in_window: Collection[int]
    # Both are empty unless the run has been active before.
    remembered: Mapping[int, int]
    former_homes: Mapping[int, tuple[int, float | None]]


class Regrouping:
    """`open_case` gives a key for a new case."""

    def __init__(self, ledger: Ledger, evidence: Evidence, open_case: Callable[[], int]) -> None:
        self._ledger, self._evidence, self._open_case = ledger, evidence, open_case
        self._clusters: dict[int, list[Member]] = defaultdict(list)
        self._others: list[Member] = []  # not pinned, and left alone by the run or unknown to it
        self.matched: dict[int, int] = {}
        self.unseen: list[Member] = []
        """Those that the run did not see, and that should be placed among its cases."""

    def regroup(self) -> None:
        self._sort_members()
        steered = self._find_steered()
        sizes = Counter(
            member.home_key
            for key, member in self._ledger.held.items()
            if member.home_key is not None and member.move_key is None and key not in steered
        )
        tallies = {n: self._tally(members, steered) for n, members in self._clusters.items()}
        self.matched = match_clusters(tallies, sizes, self._evidence.remembered)
        for cluster in sorted(self._clusters):
            self._house_cluster(cluster, steered)
        self._house_others(tallies)
        for member in self._ledger.held.values():
            home = member.home_key
            if (
                home is not None
                and not member.is_pinned
                and self._ledger.heir(home, by="run") != home
            ):
                del self._ledger.merges[home]  # a rollback revives it

    def merge_vacated(self) -> None:
        """A case that has lost all its documents goes on in the one that took the most."""
        ledger = self._ledger
        ledger.settle()
        occupied = {member.case_key for member in ledger.held.values()}
        takers: dict[int, Counter[int]] = defaultdict(Counter)
        for was, now in ledger.changes():
            if was.case_key and now.case_key and was.case_key not in occupied:
                takers[was.case_key][now.case_key] += 1
        for case_key, counts in takers.items():
            ledger.merges[case_key] = Merge(counts.most_common(1)[0][0], "run")

    def _sort_members(self) -> None:
        for key, member in self._ledger.held.items():
            if member.home_key is not None:
                member.home_key = self._ledger.heir(member.home_key, by="run")
            verdict = self._evidence.verdicts.get(key)
            if verdict and verdict.cluster is not None:
                self._clusters[verdict.cluster].append(member)
            elif not member.is_pinned:
                if former := self._evidence.former_homes.get(key):
                    member.go_home(*former, by_arrival=True)
                self._others.append(member)

    def _find_steered(self) -> set[int]:
        """Arrivals that joined documents which a user moved, and that the run groups with them."""
        steered = set()
        for members in self._clusters.values():
            moved_to = {member.case_key for member in members if member.move_key} - {None}
            steered |= {
                member.document_key
                for member in members
                if member.by_arrival and not member.is_pinned and member.case_key in moved_to
            }
        return steered

    def _tally(self, members: list[Member], steered: set[int]) -> Tally:
        tally = Tally(len(members))
        for member in members:
            is_moved = member.move_key is not None or member.document_key in steered
            if member.case_key is not None and (is_moved or member.merge_pinned):
                tally.pins[member.case_key] += 1
            if member.home_key is not None and not is_moved:
                tally.homes[member.home_key] += 1
        return tally

    def _house_cluster(self, cluster: int, steered: set[int]) -> None:
        movable = [
            member
            for member in self._clusters[cluster]
            if not member.merge_pinned and member.document_key not in steered
        ]
        if all(member.is_pinned for member in movable):
            return  # they keep the homes that an undo would send them back to
        if cluster not in self.matched:
            self.matched[cluster] = self._open_case()
        for member in movable:
            confidence = self._evidence.verdicts[member.document_key].confidence
            member.go_home(self.matched[cluster], confidence, by_arrival=False)

    def _house_others(self, tallies: Mapping[int, Tally]) -> None:
        """A case that the run hardly saw stands, such as one that opened during training."""
        evidence = self._evidence
        successors: dict[int, Counter[int]] = defaultdict(Counter)
        for cluster, case_key in self.matched.items():
            for source, count in tallies[cluster].homes.items():
                successors[source][case_key] += count
        unknown = Counter(
            member.home_key
            for member in self._others
            if member.document_key not in evidence.verdicts
        )
        going_on = set(self.matched.values())
        standing = {
            home
            for home, count in unknown.items()
            if home is not None and home not in going_on and count > successors[home].total()
        }
        for member in self._others:
            key, home = member.document_key, member.home_key
            if home in standing:
                continue
            if key in evidence.verdicts:
                member.go_home(None, None, by_arrival=False)
            elif key in evidence.in_window:
                if home is not None and home not in going_on:
                    member.home_key = successors[home].most_common(1)[0][0]
                if key not in evidence.former_homes:
                    self.unseen.append(member)
