"""Reads texts as the methods do."""

from casetrace_models import Document, Features, Lexicon
from casetrace_models.features.corpus import read_corpus


def read(text, title="", **lists):
    """One text, with no corpus to learn from."""
    return Lexicon().texts(Features.of([Document(title=title, text=text)], **lists))[0]


def corpus_of(documents, **options):
    features = Features.of(documents, **options)
    return read_corpus(documents, features, Lexicon.learn(features))
