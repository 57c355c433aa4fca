"""Lays reports out on a plane, with each case as an island.

t-SNE or UMAP of the reports themselves takes seconds, and can tear a case apart.
scikit-learn is kept out, as importing it would cost every process a second or two.
N reports, K cases, T terms.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from casetrace_models.core.arrays import unit, unit_rows
from casetrace_models.features.signature import Signature
from casetrace_models.features.weights import TermWeights

Floats = NDArray[np.float64]

# Lengths are in units of the radius that one report takes.
_SHORE = 1.6  # kept free around an island
_LAND_SHARE = 0.8  # of the map, before the islands are pushed apart
_SCALINGS = 60
_PUSHES = 200
_GATHERINGS = 80
_PULL = 0.012
_FAINTEST_LIKENESS = 0.002
_LANDMARKS = 100  # reports of a case with which its others are compared
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def lay_out(
    signatures: Sequence[Signature], cases: Sequence[int | None], weights: TermWeights
) -> Floats:
    """A position (N, 2) from -1 to 1 for each report. The same input gives the same map.

    Similar cases are neighbours. A case's typical reports are in its middle, and reports that
    resemble each other lie in one direction. One with no case lies off the most similar island.
    Memory grows with the square of the number of cases, so give a few hundred at most.
    """
    if not signatures:
        return np.zeros((0, 2))
    number_of = {case: at for at, case in enumerate(sorted({c for c in cases if c is not None}))}
    if not number_of:
        return _fitted(_spiral(len(cases)))
    island = np.array([-1 if case is None else number_of[case] for case in cases])
    members = [np.flatnonzero(island == number) for number in number_of.values()]
    loose = np.flatnonzero(island < 0)

    vectors = _matrix(signatures, weights)  # (N, T)
    held = np.flatnonzero(island >= 0)
    holds = csr_array((np.ones(len(held)), (island[held], held)), (len(members), len(cases)))
    centers = unit_rows(holds @ vectors)  # (K, T)
    likeness = (vectors @ centers.T).toarray()  # (N, K)
    # Reports that are like no case are dealt out in turn.
    closest = np.where(likeness.any(axis=1), likeness.argmax(axis=1), np.arange(len(cases)))
    island[loose] = closest[loose] % len(members)

    positions = np.zeros((len(cases), 2))
    radii = np.zeros(len(members))
    for number, rows in enumerate(members):
        positions[rows] = _island(vectors[rows], likeness[rows, number])
        offshore = loose[island[loose] == number]
        positions[offshore] = _spiral(len(offshore), around=np.sqrt(len(rows)) + _SHORE / 2)
        radii[number] = np.linalg.norm(positions[island == number], axis=1).max() + _SHORE
    middles = _pushed_apart(_by_likeness((centers @ centers.T).toarray()), radii)
    return _fitted(positions + middles[island])


def _matrix(signatures: Sequence[Signature], weights: TermWeights) -> csr_array:
    # The empty term gives the matrix a column even if no report has a word.
    vectors = [weights.vector(each) or {"": 0.0} for each in signatures]
    column_of: dict[str, int] = {}
    columns = [column_of.setdefault(term, len(column_of)) for each in vectors for term in each]
    values = [value for each in vectors for value in each.values()]
    return csr_array((values, columns, np.cumsum([0, *map(len, vectors)])))


def _island(vectors: csr_array, typicality: Floats) -> Floats:
    count = len(typicality)
    if count < 3:
        return _spiral(count)
    profiles = (vectors @ vectors[:: -(-count // _LANDMARKS)].T).toarray()
    profiles = unit(profiles - profiles.mean(axis=0))
    x, y = (profiles @ np.linalg.eigh(profiles.T @ profiles)[1][:, -2:]).T
    # On even rings, so that copies do not hide each other.
    directions = np.arctan2(y, x)
    ranked = np.argsort(-typicality, kind="stable")
    n_rings = max(1, round(np.sqrt(count / np.pi)))
    ends = np.round(count * (np.arange(1, n_rings) / n_rings) ** 2).astype(int)
    positions = np.zeros((count, 2))
    for ring, rows in enumerate(np.split(ranked, ends)):
        turns = (directions[rows].argsort().argsort() + 1 + ring * _GOLDEN_ANGLE % 1) / len(rows)
        radius = np.sqrt(count) * (ring + 0.58) / n_rings
        positions[rows] = _polar(np.full(len(rows), radius), 2 * np.pi * turns)
    return positions


def _by_likeness(likeness: Floats) -> Floats:
    """Multidimensional scaling of path lengths, since most cases share next to nothing."""
    if len(likeness) < 3:
        return _spiral(len(likeness))
    distances = shortest_path(1 / np.sqrt(likeness + _FAINTEST_LIKENESS), directed=False)
    squares = distances**2 - (distances**2).mean(axis=0)
    values, axes = np.linalg.eigh(squares.mean(axis=1, keepdims=True) - squares)
    # With a little of the spiral, so that no two cases start in one place.
    start = axes[:, -2:] * np.sqrt(np.abs(values[-2:]) / 2) + _spiral(len(likeness)) / 100
    points = start[:, 0] + 1j * start[:, 1]
    for _ in range(_SCALINGS):  # SMACOF: each point goes where the others, on average, want it
        offsets = points[:, None] - points
        points = (offsets * distances / np.maximum(np.abs(offsets), 1e-9)).mean(axis=1)
    return np.column_stack([points.real, points.imag])


def _pushed_apart(middles: Floats, radii: Floats) -> Floats:
    middles = middles - middles.mean(axis=0)
    spread = np.sqrt(2 * (middles**2).sum(axis=1).mean())  # the radius, were it an even disc
    middles *= np.sqrt((radii**2).sum() / _LAND_SHARE) / max(spread, 1e-9)
    wanted = radii[:, None] + radii
    np.fill_diagonal(wanted, 0)
    yields = radii**2 / (radii[:, None] ** 2 + radii**2)  # the smaller island gives way
    points = middles[:, 0] + 1j * middles[:, 1]
    for push in range(_PUSHES):
        # At first they are also drawn together, or a few far ones would leave the rest tiny.
        is_gathering = push < _GATHERINGS
        if is_gathering:
            points *= 1 - _PULL
        offsets = points[:, None] - points  # (K, K)
        distances = np.maximum(np.abs(offsets), 1e-9)
        overlaps = np.maximum(wanted - distances, 0)
        if not is_gathering and overlaps.max() < _SHORE / 4:
            break
        points += (offsets * (overlaps * yields / distances)).sum(axis=1)
    return np.column_stack([points.real, points.imag])


def _spiral(count: int, around: float = 0.0) -> Floats:
    """Evenly spaced, outside a circle of radius `around`."""
    steps = np.arange(count)
    return _polar(np.sqrt(around**2 + steps + 0.5), steps * _GOLDEN_ANGLE)


def _polar(radii: Floats, angles: Floats) -> Floats:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _fitted(positions: Floats) -> Floats:
    centered: Floats = positions - (positions.min(axis=0) + positions.max(axis=0)) / 2
    return centered / max(float(np.abs(centered).max()), 1e-9)
