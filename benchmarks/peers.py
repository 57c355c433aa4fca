"""Other libraries, used as their own documentation shows. They need the `peers` extra.

Each is imported before its clock starts, and given casetrace's stop words.
"""

import hashlib
import logging
import os
from collections.abc import Callable
from typing import Protocol

import numpy as np

from benchmarks.fitting import Cost, Fit, Stopwatch
from benchmarks.folders import CACHE, BenchmarkError
from casetrace_models.core.arrays import Floats
from casetrace_models.core.devices import usable_cores
from casetrace_models.text.word_lists import word_list

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LSA_SIZE = 100


class Peer(Protocol):
    def __call__(
        self, texts: list[str], *, n_clusters: int | None, seed: int, use_cache: bool
    ) -> Fit: ...


def one_cluster(texts: list[str], *, n_clusters: int | None, seed: int, use_cache: bool) -> Fit:
    """The floor: scores that count pairs reward this more than one would think."""
    return Fit(clusters=np.zeros(len(texts), np.int64), cost=Cost(0, 0), stage_seconds={})


def lsa_kmeans(texts: list[str], *, n_clusters: int | None, seed: int, use_cache: bool) -> Fit:
    from sklearn.cluster import KMeans
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.preprocessing import normalize

    if n_clusters is None:
        raise BenchmarkError("lsa-kmeans cannot find the number of clusters. Add --given-k.")
    vectorizer = TfidfVectorizer(analyzer=_jieba_words(), min_df=2, sublinear_tf=True)
    stopwatch = Stopwatch()
    weights = vectorizer.fit_transform(texts)
    text_seconds = stopwatch.read().seconds
    size = min(max(LSA_SIZE, n_clusters), *weights.shape)
    vectors = normalize(TruncatedSVD(size, random_state=seed).fit_transform(weights))
    clusters = KMeans(n_clusters, n_init=10, random_state=seed).fit_predict(vectors)
    cost = stopwatch.read()
    stages = {"text": text_seconds, "clustering": cost.seconds - text_seconds}
    return Fit(clusters=clusters, cost=cost, stage_seconds=stages)


def bertopic(texts: list[str], *, n_clusters: int | None, seed: int, use_cache: bool) -> Fit:
    """BERTopic's defaults; with `n_clusters`, K-means replaces HDBSCAN and leaves no outliers."""
    from bertopic import BERTopic
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import CountVectorizer

    model = BERTopic(
        language="multilingual",
        vectorizer_model=CountVectorizer(analyzer=_jieba_words()),
        hdbscan_model=KMeans(n_clusters, n_init=10, random_state=seed) if n_clusters else None,
    )
    # A seed confines UMAP to one thread, which would handicap it where it may use more.
    if usable_cores() == 1:
        model.umap_model.set_params(random_state=seed, n_jobs=1)
    embeddings, embedding, from_cache = _embeddings(texts, use_cache=use_cache)
    stopwatch = Stopwatch()
    clusters, probabilities = model.fit_transform(texts, embeddings)
    rest = stopwatch.read()
    return Fit(
        clusters=np.array(clusters),
        confidence=probabilities,
        cost=Cost(embedding.seconds + rest.seconds, embedding.cpu_seconds + rest.cpu_seconds),
        stage_seconds={"embedding": embedding.seconds, "clustering": rest.seconds},
        from_cache=from_cache,
    )


PEERS: dict[str, Peer] = {
    "one-cluster": one_cluster,
    "lsa-kmeans": lsa_kmeans,
    "bertopic": bertopic,
}


def _jieba_words() -> Callable[[str], list[str]]:
    import jieba

    jieba.setLogLevel(logging.WARNING)
    stop_words = word_list("stop_words_zh") | word_list("stop_words_en")
    return lambda text: [
        word for word in jieba.cut(text.lower()) if word.isalnum() and word not in stop_words
    ]


def _embeddings(texts: list[str], *, use_cache: bool) -> tuple[Floats, Cost, bool]:
    """The texts' vectors, what they cost when they were computed, and whether that was earlier."""
    digest = hashlib.sha256("\0".join([ENCODER, *texts]).encode(errors="replace")).hexdigest()
    path = CACHE / "embeddings" / f"{digest[:16]}.npz"
    if use_cache and path.exists():
        with np.load(path) as stored:
            return stored["vectors"], Cost(*stored["cost"].tolist()), True
    vectors, cost = _encode(texts)
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(f".{os.getpid()}.npz")
    np.savez(unfinished, vectors=vectors, cost=cost)
    unfinished.replace(path)
    return vectors, cost, False


def _encode(texts: list[str]) -> tuple[Floats, Cost]:
    from sentence_transformers import SentenceTransformer

    # Loaded before the clock starts, so that a download is never counted.
    encoder = SentenceTransformer(ENCODER, device="cpu")
    stopwatch = Stopwatch()
    vectors = np.asarray(encoder.encode(texts, show_progress_bar=False))
    return vectors, stopwatch.read()
