"""Stage D: a variational auto-encoder from the fused features back to the bag of words.

Axes: B texts, F features, Z latent size, L positions, C terms in the vocabulary.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from casetrace_models.core.devices import has_fast_bfloat16


class Gaussian(NamedTuple):
    mean: Tensor  # (B, Z)
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()

    def divergence(self) -> Tensor:
        """KL from the prior N(0, I), for each text."""
        terms = self.mean.square() + self.log_variance.exp() - 1 - self.log_variance
        return terms.sum(dim=1) / 2


class Vae(nn.Module):
    def __init__(self, n_features: int, latent_size: int, n_terms: int) -> None:
        super().__init__()
        self.mean = nn.Linear(n_features, latent_size)
        self.log_variance = nn.Linear(n_features, latent_size)
        self.decoder = nn.Linear(latent_size, n_terms)
        # Little noise at first: under the prior's full noise the decoder learns to ignore the code.
        nn.init.zeros_(self.log_variance.weight)
        nn.init.constant_(self.log_variance.bias, -3)

    def forward(self, features: Tensor) -> Gaussian:
        return Gaussian(self.mean(features), self.log_variance(features).clamp(-10, 4))

    def loss(self, posterior: Gaussian, counts: Tensor, terms: Tensor | None = None) -> Tensor:
        """The negative ELBO per word of each text's `counts`, the mean over texts.

        `counts` is (B, C), or covers only `terms`, and then the softmax does too. The divergence is
        divided by the length along with the reconstruction, or the posterior would collapse.
        """
        weight: Tensor = self.decoder.weight
        bias: Tensor = self.decoder.bias
        if terms is not None:
            weight, bias = weight.index_select(0, terms), bias.index_select(0, terms)
        # The network's widest product, and a softmax hardly feels the rounding of its logits.
        is_fast = weight.is_cuda and has_fast_bfloat16("cuda")
        codes = posterior.sample()
        with torch.autocast(weight.device.type, torch.bfloat16, enabled=is_fast):
            logits = nn.functional.linear(codes, weight, bias).to(codes.dtype)
        reconstruction = -(counts * logits.log_softmax(dim=1)).sum(dim=1)
        lengths = counts.sum(dim=1).clamp_min(1)
        return ((reconstruction + posterior.divergence()) / lengths).mean()
