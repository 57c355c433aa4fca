"""Stage C, local view: one layer of multi-head self-attention, read at `[CLS]`.

Axes: B texts, L positions, C terms in the vocabulary, D width, A heads, d = D / A.
"""

import math

import torch
from torch import Tensor, nn


class LocalEncoder(nn.Module):
    """Only the `[CLS]` query is computed: the other positions' outputs are never read.

    It starts as the weighted mean of a text's embeddings, and learns how to depart from that.
    """

    def __init__(self, embeddings: Tensor, heads: int) -> None:
        super().__init__()
        width = embeddings.shape[1]
        self.heads = heads
        self.embeddings = nn.Parameter(embeddings)  # (C, D)
        self.cls = nn.Parameter(embeddings.new_zeros(width))
        self.query = nn.Parameter(embeddings.new_zeros(width))  # what W_Q makes of [CLS]
        self.key, self.value, self.output = (
            nn.Parameter(torch.eye(width, device=embeddings.device)) for _ in range(3)
        )

    def forward(self, terms: Tensor, weights: Tensor) -> Tensor:
        """Encode terms (B, L) as (B, D). `weights` (B, L) is attention's prior; 0 masks a term."""
        width, heads = len(self.cls), self.heads
        inputs = nn.functional.embedding(terms, self.embeddings)  # (B, L, D)
        # q · (W_K e) = (W_Kᵀ q) · e, so the query is projected once and no term ever is.
        probes = (self.query[:, None] * self.key).view(heads, -1, width).sum(dim=1)  # (A, D)
        probes = probes / math.sqrt(width / heads)
        scores = inputs @ probes.T + self.prior(terms, weights, inputs)[..., None]
        scores = scores.transpose(1, 2)  # (B, A, L)
        own_score = (probes @ self.cls).expand(len(terms), heads)[..., None]
        attention = torch.cat([own_score, scores], dim=2).softmax(dim=2)
        pooled = attention[..., 1:] @ inputs + attention[..., :1] * self.cls  # (B, A, D)
        values = torch.einsum("bai,adi->bad", pooled, self.value.view(heads, -1, width))
        return values.flatten(1) @ self.output.T

    def prior(self, terms: Tensor, weights: Tensor, inputs: Tensor) -> Tensor:
        """What is added to every head's scores, (B, L)."""
        return weights.log()

    def mean(self, terms: Tensor, weights: Tensor) -> Tensor:
        """The encoding with attention switched off."""
        shares = weights / (1 + weights.sum(dim=1, keepdim=True))
        return nn.functional.embedding_bag(
            terms, self.embeddings, mode="sum", per_sample_weights=shares
        )


class SteeredEncoder(LocalEncoder):
    """Attends more to a text's elements, and to the terms that go with them.

    `is_element` (C,) marks the terms that are elements. It learns how far each steers.
    """

    is_element: Tensor

    def __init__(self, embeddings: Tensor, heads: int, is_element: Tensor, steering: float) -> None:
        super().__init__(embeddings, heads)
        self.register_buffer("is_element", is_element.to(embeddings))
        self.steering = nn.Parameter(embeddings.new_full((2,), steering))

    def prior(self, terms: Tensor, weights: Tensor, inputs: Tensor) -> Tensor:
        named = self.is_element[terms]  # (B, L)
        elements = nn.functional.normalize(((named * weights)[:, None] @ inputs)[:, 0])  # (B, D)
        lengths = self.embeddings.detach().norm(dim=1).clamp_min(1e-6)[terms]
        goes_with = (inputs @ elements[..., None])[..., 0] / lengths  # cosines, (B, L)
        steered: Tensor = self.steering[0] * named + self.steering[1] * goes_with
        return weights.log() + steered
