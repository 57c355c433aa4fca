"""The method `graph`: communities among each text's nearest neighbours, merged into cases."""

from typing import ClassVar

from casetrace_models.core.arrays import Ints
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.graph.cases import CaseFinder
from casetrace_models.graph.communities import find_communities, strong_links
from casetrace_models.graph.features import build_graph
from casetrace_models.graph.profiles import Profiles
from casetrace_models.grouping.numbering import Assignment
from casetrace_models.grouping.params import GraphParams
from casetrace_models.methods.base import Clusterer


class Graph(Clusterer[GraphParams]):
    """`fusion` without its network: the same terms, neighbours, communities and merging."""

    name = "graph"
    description = "Communities in a graph of nearest neighbours, with no network. Fast."
    params_type = GraphParams
    presets: ClassVar = {"default": GraphParams()}
    _stages: ClassVar = {"neighbors": 2, "communities": 0.3, "merging": 0.5}

    @classmethod
    def needs_n_clusters(cls, preset: str) -> bool:
        return False

    def _fit(self, texts: list[Text], progress: Progress) -> Assignment:
        graph = build_graph(texts, self.params.neighbors, self.device_, progress)
        progress.begin("communities")
        labels = find_communities(strong_links(graph.neighbors), self.seed)
        cases = CaseFinder(labels, graph.neighbors, self.granularity, self.n_clusters)
        progress.begin("merging")
        views = graph.views()
        if self.params.use_merge:
            labels = cases.merge(labels, views)
        found = cases.settle(labels, views)
        self._profiles = Profiles.of(graph.features, graph.vectors, found.labels)
        return found

    def _predict(self, texts: list[Text]) -> Ints:
        return self._profiles.place(texts)

    def _save(self, state: State) -> None:
        self._profiles.save(state)

    def _load(self, state: State) -> None:
        self._profiles = Profiles.load(state)
