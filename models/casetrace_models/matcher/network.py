"""The Siamese network. U units, D distinct ones, N texts, P pairs, E embedding size, F features."""

import torch
from torch import Tensor, nn

from casetrace_models.matcher.overlap import N_FEATURES
from casetrace_models.matcher.params import MatcherParams
from casetrace_models.matcher.reading import BLANK, BUCKETS


class Encoder(nn.Module):
    """Convolutions of several widths, ReLU, and the maximum over each text's own positions."""

    def __init__(self, n_known: int, params: MatcherParams) -> None:
        super().__init__()
        size, widths = params.embedding_size, range(params.narrowest, params.widest + 1)
        self.embedding = nn.Embedding(1 + BUCKETS + n_known, size, padding_idx=BLANK)
        self.embedding.weight.data *= 0.3
        self.filters = nn.ModuleList(
            nn.Linear(size, width * params.filters, bias=False) for width in widths
        )
        self.n_features, self._widths = len(widths) * params.filters, widths
        self.bias = nn.Parameter(torch.zeros(self.n_features))

    def forward(self, windows: Tensor, starts: Tensor) -> Tensor:
        """Windows (U, widest), and where each text's begin (N), give (N, F).

        Units repeat, so each distinct one meets the filters once, and a window only adds up its
        units' responses. That is the same convolution, four to six times as fast on a CPU.
        """
        distinct, places = torch.unique(windows, return_inverse=True)
        vectors, pooled = self.embedding(distinct), []  # (D, E)
        every_window = torch.arange(len(windows), device=windows.device)
        for width, filters in zip(self._widths, self.filters, strict=True):
            by_offset = filters(vectors).view(len(distinct) * width, -1)  # (D × width, filters)
            rows = places[:, :width] * width + torch.arange(width, device=windows.device)
            responses = nn.functional.embedding_bag(rows, by_offset, mode="sum")  # (U, filters)
            pooled.append(nn.functional.embedding_bag(every_window, responses, starts, mode="max"))
        return (torch.cat(pooled, 1) + self.bias).relu()


class ConcatenatingHead(nn.Module):
    """The paper's distance layer."""

    n_logits = 1

    def __init__(self, n_features: int, hidden_size: int) -> None:
        super().__init__()
        self.dense = _dense_layers(2 * n_features, hidden_size)

    def forward(self, a: Tensor, b: Tensor, overlap: Tensor) -> Tensor:
        """Logits: in training one for each order (P, 2), else their mean (P, 1)."""
        both = torch.cat([self.dense(torch.cat(order, 1)) for order in ((a, b), (b, a))], 1)
        return both if self.training else both.mean(dim=1, keepdim=True)


class ComparingHead(nn.Module):
    """Symmetric by its inputs. Its second logit, from overlap alone, cannot memorise names."""

    n_logits = 2

    def __init__(self, n_features: int, hidden_size: int) -> None:
        super().__init__()
        self.dense = _dense_layers(2 * n_features + N_FEATURES, hidden_size)
        self.literal = _dense_layers(N_FEATURES, 64)

    def forward(self, a: Tensor, b: Tensor, overlap: Tensor) -> Tensor:
        """Logits (P, 2)."""
        compared = torch.cat([(a - b).abs(), a * b, overlap], 1)
        return torch.cat([self.dense(compared), self.literal(overlap)], 1)


class Network(nn.Module):
    def __init__(self, n_known: int, params: MatcherParams) -> None:
        super().__init__()
        self.encoder = Encoder(n_known, params)
        head = ComparingHead if params.head == "compare" else ConcatenatingHead
        self.head = head(self.encoder.n_features, params.hidden_size)


def _dense_layers(n_inputs: int, hidden_size: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(n_inputs, hidden_size),
        nn.ReLU(),
        nn.Linear(hidden_size, hidden_size // 4),
        nn.ReLU(),
        nn.Linear(hidden_size // 4, 1),
    )
