"""Sorts news and posts into cases. The names below are the whole public interface."""

from casetrace_models.arrays import ALONE
from casetrace_models.clusterer import Clusterer
from casetrace_models.devices import available_devices
from casetrace_models.documents import Document, Element, headline
from casetrace_models.errors import ClusteringError, DataError, ParameterError
from casetrace_models.features.extractor import Features
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.live.index import CaseIndex
from casetrace_models.live.layout import lay_out
from casetrace_models.live.profile import Profile
from casetrace_models.live.signature import Signature
from casetrace_models.live.weights import TermWeights
from casetrace_models.matching.matcher import Matcher
from casetrace_models.matching.pairs import Pair
from casetrace_models.methods import METHODS, load
from casetrace_models.scores import score
from casetrace_models.summaries import ClusterSummary
from casetrace_models.text.cleaning import fold

__all__ = [
    "ALONE",
    "METHODS",
    "CaseIndex",
    "ClusterSummary",
    "Clusterer",
    "ClusteringError",
    "DataError",
    "Document",
    "Element",
    "Features",
    "Lexicon",
    "Matcher",
    "Pair",
    "ParameterError",
    "Profile",
    "Signature",
    "TermWeights",
    "available_devices",
    "fold",
    "headline",
    "lay_out",
    "load",
    "score",
]
