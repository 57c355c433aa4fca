"""The registry that the API, the command line, the tests and the benchmark read."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from types import MappingProxyType
from typing import Any

from casetrace_models.core.errors import DataError
from casetrace_models.core.storage import read_state
from casetrace_models.methods.base import Clusterer
from casetrace_models.methods.baselines.ae import Ae
from casetrace_models.methods.baselines.dcn import Dcn
from casetrace_models.methods.baselines.dec import Dec
from casetrace_models.methods.baselines.idec import Idec
from casetrace_models.methods.baselines.kmeans import KMeans
from casetrace_models.methods.baselines.lda import Lda
from casetrace_models.methods.baselines.lsi import Lsi
from casetrace_models.methods.baselines.mean_embedding import MeanEmbedding
from casetrace_models.methods.baselines.n2d import N2d
from casetrace_models.methods.baselines.sdcn import Sdcn
from casetrace_models.methods.baselines.tfidf import Tfidf
from casetrace_models.methods.fusion import Fusion
from casetrace_models.methods.graph import Graph
from casetrace_models.methods.stcsmm import Stcsmm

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
