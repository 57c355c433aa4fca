"""Sorts news and posts into cases. The names below are the whole public interface."""

from casetrace_models.cases.evidence import Conflict
from casetrace_models.cases.index import CaseIndex
from casetrace_models.cases.layout import lay_out
from casetrace_models.cases.profile import Profile
from casetrace_models.cases.summaries import ClusterSummary, headline
from casetrace_models.core.arrays import ALONE
from casetrace_models.core.devices import available_devices
from casetrace_models.core.documents import Document, Element
from casetrace_models.core.errors import ClusteringError, DataError, ParameterError
from casetrace_models.core.scores import score
from casetrace_models.features.extractor import Features
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.features.signature import Signature
from casetrace_models.features.weights import TermWeights
from casetrace_models.matcher.matcher import Matcher, ScoredPair
from casetrace_models.matcher.pairs import Pair
from casetrace_models.methods.base import Clusterer
from casetrace_models.methods.registry import METHODS, load
from casetrace_models.text.cleaning import fold, plain_text

__all__ = [
    "ALONE",
    "METHODS",
    "CaseIndex",
    "ClusterSummary",
    "Clusterer",
    "ClusteringError",
    "Conflict",
    "DataError",
    "Document",
    "Element",
    "Features",
    "Lexicon",
    "Matcher",
    "Pair",
    "ParameterError",
    "Profile",
    "ScoredPair",
    "Signature",
    "TermWeights",
    "available_devices",
    "fold",
    "headline",
    "lay_out",
    "load",
    "plain_text",
    "score",
]
