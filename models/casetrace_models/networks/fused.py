"""Stages C and D joined: the views of a text, fused into one code.

Axes: N texts, B texts in a batch, L positions, C terms, V nodes, H topics, Z latent size.
"""

from dataclasses import dataclass

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.networks.attention import LocalEncoder
from casetrace_models.networks.gcn import GlobalEncoder
from casetrace_models.networks.params import FusionParams
from casetrace_models.networks.vae import Gaussian, Vae

_BLOCK = 32_768  # large, since the GCN computes a text's neighbours anew for every block
_ATTENTION_BLOCK = 1024


@dataclass(frozen=True)
class Inputs:
    """What the network reads of each text. It stays on the CPU, and batches go to the device."""

    terms: Tensor  # (N, L)
    weights: Tensor  # (N, L); 0 for padding
    counts: csr_array  # (N, C), for the VAE to reconstruct
    topics: csr_array  # (N, H)
    edges: csr_array  # (N, V), the texts' rows of Â
    smoothed: csr_array | Tensor  # Â X, (V, the GCN's input width)
    sentences: Tensor | None = None  # (N, the width of attention), from `params.encoder`


class FusionNetwork(nn.Module):
    """`view_length`, if given, is the length that each view is scaled to."""

    def __init__(
        self,
        local: LocalEncoder,
        global_: GlobalEncoder,
        n_topics: int,
        params: FusionParams,
        view_length: float | None = None,
    ) -> None:
        super().__init__()
        self.params, self.view_length = params, view_length
        self.local, self.global_ = local, global_
        n_terms, width = local.embeddings.shape
        widths = {
            "local": width,
            "global": global_.second.shape[1],
            "topics": n_topics,
            "encoder": width,
        }
        self.vae = Vae(sum(widths[view] for view in params.views), params.latent_size, n_terms)

    def forward(
        self, inputs: Inputs, rows: Tensor, *, term_dropout: float = 0, feature_dropout: float = 0
    ) -> Gaussian:
        views = [self._view(name, inputs, rows, term_dropout) for name in self.params.views]
        if self.view_length:
            views = [nn.functional.normalize(view) * self.view_length for view in views]
        posterior: Gaussian = self.vae(nn.functional.dropout(torch.cat(views, 1), feature_dropout))
        return posterior

    @torch.no_grad()
    def encode(self, inputs: Inputs) -> Tensor:
        """Every text's mean code, (N, Z)."""
        blocks = torch.split(torch.arange(len(inputs.terms)), _BLOCK)
        return torch.cat([self(inputs, rows).mean for rows in blocks])

    def _view(self, name: str, inputs: Inputs, rows: Tensor, term_dropout: float) -> Tensor:
        device = self.local.embeddings.device
        if name == "topics":
            return torch.tensor(inputs.topics[rows.numpy()].toarray(), device=device)
        if name == "encoder":
            assert inputs.sentences is not None
            return inputs.sentences[rows].to(device)
        if name == "global":
            return self.global_.forward(inputs.edges[rows.numpy()], inputs.smoothed)
        kept = drop_terms(inputs.weights[rows], term_dropout)
        encode = self.local.forward if self.params.use_attention else self.local.mean
        terms, weights = (
            torch.split(each.to(device), _ATTENTION_BLOCK) for each in (inputs.terms[rows], kept)
        )
        return torch.cat(list(map(encode, terms, weights)))


def drop_terms(weights: Tensor, share: float) -> Tensor:
    return weights * (torch.rand(weights.shape) >= share) if share else weights
