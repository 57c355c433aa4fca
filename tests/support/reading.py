"""Reads texts as the methods do."""

import numpy as np

from casetrace_models import Document, Features, Lexicon, Signature
from casetrace_models.cases.groups import Weighted
from casetrace_models.core.progress import Progress
from casetrace_models.features.corpus import read_corpus
from casetrace_models.features.signature import SignatureTable
from casetrace_models.grouping.graph import build_graph


def read(text, title="", **lists):
    """One text, with no corpus to learn from."""
    return Lexicon().texts(Features.of([Document(title=title, text=text)], **lists))[0]


def corpus_of(documents, **options):
    features = Features.of(documents, **options)
    return read_corpus(documents, features, Lexicon.learn(features))


def texts_of(documents):
    """Each as it reads alone, in the order given."""
    return Lexicon().texts(Features.of(documents))


def graph_of(documents):
    return build_graph(texts_of(documents), 20, "cpu", Progress({"neighbors": 1}, None))


def weighted(*signatures):
    """With the weights that they have, and every mark weighing 1."""
    table = SignatureTable.of(signatures)
    return Weighted.of(table, table.terms.matrix, np.ones(len(table.marks.keys)))


def signature(terms, marks=(), day=None, length=20):
    """`terms` are words of equal weight, or else weights by word."""
    if isinstance(terms, str):
        terms = dict.fromkeys(terms.split(), len(terms.split()) ** -0.5)
    return Signature(terms, (), repr((terms, marks, day)), {}, (), tuple(marks), day, length)
