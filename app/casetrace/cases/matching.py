"""Decides which case each cluster of a run goes on as, by the documents that they share."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Tally:
    """Where a cluster's documents are now."""

    size: int = 0
    homes: Counter[int] = field(default_factory=Counter)  # of those that no move holds
    pins: Counter[int] = field(default_factory=Counter)  # the cases of those that users placed


def match_clusters(
    tallies: Mapping[int, Tally], case_sizes: Mapping[int, int], remembered: Mapping[int, int]
) -> dict[int, int]:
    """Case keys by cluster. A cluster that is left out is a new case."""
    matched = {cluster: case for cluster, case in remembered.items() if cluster in tallies}
    taken = set(matched.values())
    # The largest overlaps first; then the older case, and the larger cluster.
    overlaps = sorted(
        (-shared, case, cluster)
        for cluster, tally in tallies.items()
        for case, shared in tally.homes.items()
    )
    largest_part: dict[int, int] = {}
    for negated, case, cluster in overlaps:
        shared = -negated
        # A few strays must not carry an id off to another incident.
        is_real_part = 2 * shared >= largest_part.setdefault(case, shared)
        is_telling = 4 * shared >= min(tallies[cluster].size, case_sizes[case])
        if is_real_part and is_telling and cluster not in matched and case not in taken:
            matched[cluster] = case
            taken.add(case)

    # A cluster that grew around pinned documents is their case, even if another cluster is too.
    for cluster, tally in sorted(tallies.items()):
        if cluster not in matched and tally.pins:
            [(case, pinned)] = tally.pins.most_common(1)
            if case not in taken or 2 * pinned >= tally.size:
                matched[cluster] = case
                taken.add(case)
    return matched
