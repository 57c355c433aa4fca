"""The auto-encoder that every deep baseline shares.

Axes: N texts, B texts in a batch, V words, H the outermost hidden width, Z code size.
"""

from collections.abc import Sequence
from itertools import pairwise

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from casetrace_models.networks.sparse import sparse_product

_BLOCK = 2048
# A bag of words has length 1, so each word's value is tiny. These gains let one learning rate suit
# the two word layers and the dense ones; DEC, to the same end, scales its inputs up.
_INPUT_GAIN = 10.0
_OUTPUT_GAIN = 0.03


class Encoder(nn.Module):
    """Fully connected layers of `widths`, the last being the code, with ReLU between them.

    Every code is scaled to `code_length`, unless that is 0.
    """

    def __init__(self, n_words: int, widths: Sequence[int], code_length: float) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.empty(n_words, widths[0]).normal_(std=0.03))  # (V, H)
        self.bias = nn.Parameter(torch.zeros(widths[0]))
        self.layers = nn.ModuleList(_linear(*sizes) for sizes in pairwise(widths))
        self.code_length = code_length

    def forward(self, bags: csr_array) -> Tensor:
        """Turn bags of words (B, V) into codes (B, Z)."""
        return self.layer_outputs(bags)[-1]

    def layer_outputs(self, bags: csr_array) -> list[Tensor]:
        """Each hidden layer's output, then the code."""
        hidden = []
        output = _INPUT_GAIN * sparse_product(bags, self.words) + self.bias
        for layer in self.layers:
            hidden.append(output.relu())
            output = layer(hidden[-1])
        if self.code_length:
            output = self.code_length * nn.functional.normalize(output)
        return [*hidden, output]

    @torch.no_grad()
    def encode(self, bags: csr_array) -> Tensor:
        """The codes (N, Z) of a whole corpus."""
        starts = range(0, bags.shape[0], _BLOCK)
        return torch.cat([self(bags[start : start + _BLOCK]) for start in starts])


class Decoder(nn.Module):
    """The encoder's mirror image, with a linear output."""

    def __init__(self, n_words: int, widths: Sequence[int]) -> None:
        super().__init__()
        self.layers = nn.ModuleList(_linear(*sizes) for sizes in pairwise(widths[::-1]))
        self.words = nn.Parameter(torch.zeros(n_words, widths[0]))  # (V, H)
        self.bias = nn.Parameter(torch.zeros(n_words))

    def forward(self, codes: Tensor) -> Tensor:
        """The reconstruction (B, V). Training uses `squared_error`, which never forms it."""
        return self._hidden(codes) @ self.words.T + _OUTPUT_GAIN * self.bias

    def squared_error(self, codes: Tensor, bags: csr_array) -> Tensor:
        """‖reconstruction − bag‖², the mean over the batch.

        ‖Wh + b − x‖² is expanded around WᵀW, which is exact. The batch then meets the vocabulary
        only through the words that it holds.
        """
        hidden, bias = self._hidden(codes), _OUTPUT_GAIN * self.bias
        gram = self.words.T @ self.words  # (H, H)
        linear = bias @ self.words - sparse_product(bags, self.words)  # (B, H)
        word_totals = torch.tensor(bags.sum(axis=0), device=codes.device)  # (V,)
        total = ((hidden @ gram + 2 * linear) * hidden).sum() - 2 * word_totals @ bias
        return (total + float(bags.power(2).sum())) / len(codes) + bias @ bias

    def _hidden(self, codes: Tensor) -> Tensor:
        for layer in self.layers:
            codes = layer(codes).relu()
        return _OUTPUT_GAIN * codes  # (B, H)


class AutoEncoder(nn.Module):
    def __init__(self, n_words: int, widths: Sequence[int], code_length: float) -> None:
        super().__init__()
        self.encoder = Encoder(n_words, widths, code_length)
        self.decoder = Decoder(n_words, widths)


def _linear(n_inputs: int, n_outputs: int) -> nn.Linear:
    """He's initialisation: torch's own shrinks a signal at each ReLU, and codes start alike."""
    layer = nn.Linear(n_inputs, n_outputs)
    nn.init.kaiming_uniform_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer
