"""The start that `graph` and `fusion` share: each text's term vector and its nearest texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, unit
from casetrace_models.core.progress import Progress
from casetrace_models.core.storage import State
from casetrace_models.features.text import Text
from casetrace_models.graph.focus import learn_focus
from casetrace_models.graph.terms import Focus, TermSpace
from casetrace_models.graph.views import Views
from casetrace_models.grouping.neighbors import nearest_neighbors

FEWEST_CODES = 16  # among fewer texts, any two that share a word get much the same code
LONG_TEXT = 100  # words; later ones weigh too little to count


@dataclass(frozen=True)
class Features:
    space: TermSpace
    focus: Focus

    def vectors(self, texts: Sequence[Text]) -> csr_array:
        return self.space.bags(texts).focused(self.focus)

    def save(self, state: State) -> None:
        self.space.save(state)
        state.arrays["terms.focus"] = self.focus.known
        state.values["terms.unknown_focus"] = self.focus.unknown

    @classmethod
    def load(cls, state: State) -> Self:
        focus = Focus(state.arrays["terms.focus"], state.values["terms.unknown_focus"])
        return cls(TermSpace.load(state), focus)


class TextGraph(NamedTuple):
    features: Features
    vectors: csr_array  # (texts, terms)
    neighbors: csr_array  # (texts, texts), each row holding the similarities to the nearest
    log_lengths: Floats

    def views(self, codes: Floats | None = None) -> Views:
        if codes is None or len(codes) < FEWEST_CODES:
            return Views(self.vectors, self.log_lengths)
        return Views(self.vectors, self.log_lengths, unit(codes))


def build_graph(
    texts: Sequence[Text], n_neighbors: int, device: str, progress: Progress
) -> TextGraph:
    progress.begin("neighbors")
    space = TermSpace.learn(texts)
    bags = space.bags(texts)
    progress.report(0.3)
    focus = learn_focus(bags, device)
    progress.report(0.8)
    vectors = bags.focused(focus)
    neighbors = nearest_neighbors(vectors, n_neighbors, device=device)
    log_lengths = np.log1p([min(len(text.words), LONG_TEXT) for text in texts])
    return TextGraph(Features(space, focus), vectors, neighbors, log_lengths)
