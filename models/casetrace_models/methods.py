"""The registry that the API, the command line, the tests and the benchmark read."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any

from casetrace_models.baselines.ae import Ae
from casetrace_models.baselines.dcn import Dcn
from casetrace_models.baselines.dec import Dec
from casetrace_models.baselines.idec import Idec
from casetrace_models.baselines.kmeans import KMeans
from casetrace_models.baselines.lda import Lda
from casetrace_models.baselines.lsi import Lsi
from casetrace_models.baselines.mean_embedding import MeanEmbedding
from casetrace_models.baselines.n2d import N2d
from casetrace_models.baselines.sdcn import Sdcn
from casetrace_models.baselines.tfidf import Tfidf
from casetrace_models.clusterer import Clusterer
from casetrace_models.errors import DataError
from casetrace_models.fusion.estimator import Fusion
from casetrace_models.graph.estimator import Graph
from casetrace_models.matching.stcsmm import Stcsmm
from casetrace_models.storage import read_state

_ALL: tuple[type[Clusterer[Any]], ...] = (
    *(Fusion, Graph, KMeans, Ae, Dec, Dcn, Idec, N2d, Sdcn),
    *(Stcsmm, Lda, Lsi, Tfidf, MeanEmbedding),
)

METHODS: Mapping[str, type[Clusterer[Any]]] = MappingProxyType({cls.name: cls for cls in _ALL})


def load(folder: str | PathLike[str]) -> Clusterer[Any]:
    """Open a saved model of any method."""
    state = read_state(Path(folder))
    method = str(state.values.get("method"))
    if method == "matcher":
        raise DataError(f"{folder} holds a matcher. Open it with Matcher.load.")
    if method not in METHODS:
        raise DataError(f"{folder} holds a model of the unknown method {method!r}.")
    return METHODS[method]._from_state(state)
