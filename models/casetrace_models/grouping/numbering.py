"""From a method's own labels to the cluster numbers that users see."""

from typing import NamedTuple

import numpy as np

from casetrace_models.core.arrays import ALONE, Floats, Ints


class Assignment(NamedTuple):
    labels: Ints
    confidence: Floats


def reach_count(assignment: Assignment, n_clusters: int) -> Assignment:
    """Make up for clusters that came out empty, each from one of the least confident texts."""
    labels, confidence = assignment.labels.copy(), assignment.confidence.copy()
    sizes = np.bincount(labels[labels != ALONE])
    missing = n_clusters - np.count_nonzero(sizes)
    for text in np.argsort(np.where(labels == ALONE, -1, confidence), kind="stable"):
        if missing <= 0:
            break
        if labels[text] != ALONE:
            if sizes[labels[text]] == 1:
                continue
            sizes[labels[text]] -= 1
        labels[text], confidence[text] = n_clusters + len(sizes) + missing, 0
        missing -= 1
    return Assignment(labels, confidence)


def final_numbers(labels: Ints, text_of: Ints, *, keep_singles: bool) -> Ints:
    """Map each label to its rank by size, counting every copy of a text.

    A cluster of one document maps to `ALONE`, unless nothing else would be left.
    """
    document_labels = labels[text_of[text_of != ALONE]]
    sizes = np.bincount(document_labels[document_labels != ALONE])
    smallest = 1 if keep_singles or sizes.max(initial=0) < 2 else 2
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= smallest, ranks, ALONE)


def sure_of_copies(labels: Ints, confidence: Floats, text_of: Ints) -> Floats:
    """The confidences, with 1 where a cluster is nothing but copies of one text."""
    copies = np.bincount(text_of[text_of != ALONE], minlength=len(labels))
    texts_in_cluster = np.bincount(labels - ALONE)[labels - ALONE]
    return np.where((texts_in_cluster == 1) & (copies > 1), 1, confidence)
