"""The library's registry of methods, as the API and the command line offer it."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from casetrace.core.errors import Invalid, from_library
from casetrace.runs.schemas import MethodRead, Metrics, PresetRead
from casetrace_models import ALONE, METHODS, Clusterer, ParameterError, score


def describe_methods() -> list[MethodRead]:
    return [
        MethodRead(
            name=name,
            description=method.description,
            presets=[
                PresetRead(
                    name=preset,
                    needs_n_clusters=method.needs_n_clusters(preset),
                    params=dataclasses.asdict(params),
                )
                for preset, params in method.presets.items()
            ],
            params_schema=method.params_schema(),
        )
        for name, method in METHODS.items()
    ]


def build_clusterer(method: str, **options: Any) -> Clusterer[Any]:
    """Cheap, and checks every option, so the API calls it to check a request."""
    if method not in METHODS:
        raise Invalid("unknown_method", f"Unknown method {method!r}. Use: {', '.join(METHODS)}.")
    try:
        return METHODS[method](**options)
    except ParameterError as error:
        raise Invalid("invalid_parameter", from_library(error)) from None


def measure(fitted: Clusterer[Any], labels: Sequence[str | None]) -> Metrics:
    """`labels` are those of the fitted documents. An empty one counts as none."""
    labels = [label or None for label in labels]
    n_labelled = sum(label is not None for label in labels)
    return Metrics(
        n_documents=len(labels),
        n_clusters=fitted.n_clusters_,
        n_alone=int((fitted.labels_ == ALONE).sum()),
        n_labelled=n_labelled,
        silhouette=fitted.silhouette_,
        **(score(labels, fitted.labels_) if n_labelled else {}),
    )
