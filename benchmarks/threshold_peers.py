"""Two classic methods on TF-IDF that need no K, only a threshold on the cosine.

Each takes several thresholds and gives a clustering for each, as most of the work is shared.
"""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import rjieba
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfVectorizer

from casetrace_models import ALONE, Document
from casetrace_models.core.arrays import Floats, Ints
from casetrace_models.text.word_lists import word_list

TITLE_REPEATS = 3
LEAD_LENGTH = 500
BLOCK_ROWS = 500

ThresholdPeer = Callable[[Sequence[Document], Sequence[float]], list[Ints]]


def average_linkage(documents: Sequence[Document], thresholds: Sequence[float]) -> list[Ints]:
    """Join the two closest groups while the mean cosine between them reaches the threshold.

    Memory is 8 N² bytes for N documents: SciPy copies the one triangle of distances.
    """
    count = len(documents)
    distances = np.empty(count * (count - 1) // 2)
    end = 0
    for position, cosines in enumerate(_cosine_rows(_tfidf(documents))):
        later = cosines[position + 1 :]
        start, end = end, end + len(later)
        distances[start:end] = np.maximum(1 - later, 0)
    tree = linkage(distances, method="average")
    return [_singles_alone(fcluster(tree, 1 - each, criterion="distance")) for each in thresholds]


def single_pass(documents: Sequence[Document], thresholds: Sequence[float]) -> list[Ints]:
    """In order of date, each document joins the closest centroid above the threshold, if any.

    Undated documents come last, in the order given.
    """
    times = [each.published_at.timestamp() if each.published_at else math.inf for each in documents]
    order = np.argsort(times, kind="stable")
    passes = [_Pass(len(documents), threshold) for threshold in thresholds]
    for position, cosines in enumerate(_cosine_rows(_tfidf(documents)[order])):
        similar = np.flatnonzero(cosines[:position])
        for each in passes:
            each.place(position, similar, cosines[similar])
    return [_singles_alone(each.clusters[np.argsort(order)]) for each in passes]


THRESHOLD_PEERS: dict[str, ThresholdPeer] = {
    "average-linkage": average_linkage,
    "single-pass": single_pass,
}


class _Pass:
    """The clusters so far at one threshold. A cluster is numbered by its first document.

    No centroid is stored. A unit vector's product with a cluster's sum is the sum of its cosines
    with the members, so the squared length of each sum is all that has to be kept.
    """

    def __init__(self, count: int, threshold: float) -> None:
        self.threshold = threshold
        self.clusters = np.arange(count)
        self.squared_lengths = np.ones(count)

    def place(self, position: int, earlier: Ints, cosines: Floats) -> None:
        products = np.bincount(self.clusters[earlier], weights=cosines, minlength=1)
        to_centroids = products / np.sqrt(self.squared_lengths[: len(products)])
        closest = to_centroids.argmax()
        if to_centroids[closest] > self.threshold:
            self.clusters[position] = closest
            self.squared_lengths[closest] += 2 * products[closest] + 1


def _tfidf(documents: Sequence[Document]) -> csr_matrix:
    """A unit row per document, or a row of zeros if it shares no word with another."""
    stop_words = word_list("stop_words_zh") | word_list("stop_words_en")

    def words(document: Document) -> list[str]:
        text = "\n".join([*[document.title] * TITLE_REPEATS, document.text[:LEAD_LENGTH]])
        found = rjieba.cut(text.lower())
        return [word for word in found if word[1:] and word.isalnum() and word not in stop_words]

    return TfidfVectorizer(analyzer=words, min_df=2, sublinear_tf=True).fit_transform(documents)


def _cosine_rows(vectors: csr_matrix) -> Iterator[Floats]:
    """Each document's cosines with all, a block at a time so that the square is never held."""
    transposed = vectors.T.tocsr()
    for start in range(0, vectors.shape[0], BLOCK_ROWS):
        yield from (vectors[start : start + BLOCK_ROWS] @ transposed).toarray()


def _singles_alone(clusters: Ints) -> Ints:
    return np.where(np.bincount(clusters)[clusters] > 1, clusters, ALONE)
