"""K-means in which a text goes to the centre that the matcher scores highest."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from casetrace_models.core.arrays import Floats, Ints, compact, membership, scale_rows, unit
from casetrace_models.grouping.numbering import Assignment, reach_count
from casetrace_models.matcher.model import Encoding, PairModel
from casetrace_models.matcher.overlap import cosines_to_all, overlap_features

CANDIDATES = 6
"""Only so many centres, the nearest by cosine, are put to the distance layer."""
SETTLED = 0.002  # the share of texts that may still be moving
_BLOCK_CELLS = 1 << 20


def refine(
    model: PairModel,
    texts: Encoding,
    start: Assignment,
    n_clusters: int,
    iterations: int,
    report: Callable[[float], None],
) -> tuple[Encoding, Assignment]:
    """The best centres and their assignment: means do not minimise a learned distance."""
    found, best_marks = start, (0, 0.0)
    for iteration in range(iterations):
        labels = compact(reach_count(found, n_clusters).labels)
        centers = _mean_centers(texts, labels)
        found, closeness = assign(model, texts, centers)
        # A round that empties clusters is not one of the answers asked for.
        marks = len(np.unique(found.labels)), closeness
        if marks > best_marks:
            best_marks, best = marks, (centers, found)
        report((iteration + 1) / iterations)
        if (found.labels != labels).mean() <= SETTLED:
            break
    return best


def assign(model: PairModel, texts: Encoding, centers: Encoding) -> tuple[Assignment, float]:
    """Also the texts' mean logit with their centres. Confidence is the lead over the runner-up."""
    n_texts = len(texts.features)
    labels, best, lead = np.zeros(n_texts, np.int64), np.zeros(n_texts), np.zeros(n_texts)
    block_size = min(_BLOCK_CELLS // len(centers.features) + 1, 4096)
    for rows in np.split(np.arange(n_texts), range(block_size, n_texts, block_size)):
        candidates, logits = _candidate_logits(model, texts.take(rows), centers)
        labels[rows] = candidates[np.arange(len(rows)), logits.argmax(axis=1)]
        ranked = np.sort(np.pad(logits, ((0, 0), (1, 0)), constant_values=-np.inf))
        best[rows], lead[rows] = ranked[:, -1], ranked[:, -1] - ranked[:, -2]
    return Assignment(labels, 2 * expit(lead) - 1), float(best.mean())


def _candidate_logits(model: PairModel, texts: Encoding, centers: Encoding) -> tuple[Ints, Floats]:
    nearness = unit(texts.features) @ unit(centers.features).T
    if texts.terms and centers.terms:
        cosines = cosines_to_all(texts.terms, centers.terms)
        nearness += cosines.sum(axis=2)
    candidates = np.argsort(-nearness, axis=1, kind="stable")[:, :CANDIDATES]
    logits = []
    overlap: Floats = np.empty(0)
    for column in candidates.T:
        if texts.terms and centers.terms:
            cosine = cosines[np.arange(len(column)), column]
            overlap = overlap_features(cosine, texts.terms.masses, centers.terms.masses[column])
        head_logits = model.compare(texts.features, centers.features[column], overlap)
        logits.append(model.calibration.logits(head_logits))
    return candidates, np.column_stack(logits)


def _mean_centers(texts: Encoding, labels: Ints) -> Encoding:
    members = membership(labels)
    shares = scale_rows(members, 1 / members.sum(axis=1))
    return Encoding(shares @ texts.features, texts.terms and texts.terms.means(shares))
