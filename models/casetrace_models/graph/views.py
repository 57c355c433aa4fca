"""Texts or clusters as rows in a sparse view of their terms and, optionally, in dense views."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from casetrace_models.core.arrays import Floats, Ints, membership

_PAIRS_AT_ONCE = 20_000


class Views(NamedTuple):
    terms: csr_array
    log_lengths: Floats  # in words
    latent: Floats | None = None  # what a network made of each row

    def summed(self, labels: Ints) -> "Views":
        members = membership(labels)
        latent = None if self.latent is None else members @ self.latent
        return Views(members @ self.terms, members @ self.log_lengths, latent)


def paired_products(left: Floats, right: Floats, rows: Ints, columns: Ints) -> Floats:
    """`(left @ right.T)[rows, columns]`, without the rest of that matrix."""
    products = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        products[part] = np.einsum("ij,ij->i", left[rows[part]], right[columns[part]])
    return products
