"""`casetrace cluster`: from a file to a table of cases in the terminal."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.table import Column, Table
from rich.text import Text

from casetrace.cli import local_files
from casetrace.core.settings import Settings
from casetrace.core.times import DEFAULT_TIMEZONE
from casetrace.documents.comments import inherit
from casetrace.documents.intake import NewDocument
from casetrace.files import ReadOptions
from casetrace.files.exports import MEDIA_TYPES, Export, stream_export
from casetrace.runs.methods import measure
from casetrace.runs.schemas import Metrics
from casetrace_models import ALONE, Clusterer, ClusterSummary

_CASES_SHOWN = 100
_KEYWORDS_SHOWN = 5
_OUTPUT_FORMATS = {f".{name}": name for name in MEDIA_TYPES}
_SCORE_NAMES = {
    "acc": "ACC",
    "nmi": "NMI",
    "ari": "ARI",
    "jaccard": "Jaccard",
    "fmi": "FMI",
    "bcubed": "B-cubed",
}


def cluster_file(
    settings: Settings,
    path: Path,
    options: ReadOptions,
    clusterer: Clusterer[Any],
    output: Path | None,
) -> None:
    results, notes = local_files.consoles()
    if output:
        local_files.check_output(output, path, _OUTPUT_FORMATS)
    documents = local_files.read_documents(settings, path, options, DEFAULT_TIMEZONE, notes)
    reports = local_files.reports_among(documents, notes)
    local_files.fit_with_progress_bar(clusterer, reports, notes)
    if output:
        export = _export_of(documents, reports, clusterer)
        chunks = stream_export(export, _OUTPUT_FORMATS[output.suffix.lower()])
        local_files.write_output(output, chunks)
    results.print(_case_table(clusterer.clusters_))
    results.print(_summary(measure(clusterer, [d.label for d in reports])), soft_wrap=True)


def _export_of(
    documents: Sequence[NewDocument], reports: Sequence[NewDocument], fitted: Clusterer[Any]
) -> Export:
    """`reports` are those of the documents that it was fitted on, in their order."""
    numbers = fitted.labels_.tolist()
    names = {cluster.cluster: cluster.name for cluster in fitted.clusters_}
    times = defaultdict(list)
    for document, number in zip(reports, numbers, strict=True):
        if document.published_at:
            times[number].append(document.published_at)
    results: list[tuple[int, float]] = list(zip(numbers, fitted.confidence_.tolist(), strict=True))
    if len(reports) < len(documents):
        inherited = inherit(
            {each.id: each.comment_of for each in documents if each.comment_of},
            {each.id: (n, 1.0) for each, n in zip(reports, numbers, strict=True) if n != ALONE},
        )
        own = iter(results)
        results = [
            inherited.get(each.id, (ALONE, 0.0)) if each.comment_of else next(own)
            for each in documents
        ]
    assignments = (
        {
            "cluster": None if number == ALONE else number,
            "cluster_name": names.get(number),
            "confidence": round(confidence, 4),
        }
        for number, confidence in results
    )
    clusters = (
        {
            "cluster": cluster.cluster,
            "size": cluster.size,
            "name": cluster.name,
            "keywords": cluster.keywords,
            "elements": [element.text for element in cluster.elements],
            "first_published_at": min(times[cluster.cluster], default=None),
            "last_published_at": max(times[cluster.cluster], default=None),
        }
        for cluster in fitted.clusters_
    )
    assigned = zip(documents, assignments, strict=True)
    return Export(documents=assigned, groups=clusters, timezone=DEFAULT_TIMEZONE)


def _case_table(clusters: Sequence[ClusterSummary]) -> Table:
    table = Table(
        Column("Cluster", justify="right"),
        Column("Size", justify="right"),
        Column("Name", overflow="fold"),
        Column("Keywords", overflow="fold"),
        box=None,
    )
    for cluster in clusters[:_CASES_SHOWN]:
        keywords = " ".join(cluster.keywords[:_KEYWORDS_SHOWN])
        table.add_row(str(cluster.cluster), str(cluster.size), Text(cluster.name), Text(keywords))
    if len(clusters) > _CASES_SHOWN:
        table.caption = f"The largest {_CASES_SHOWN}; --output has every document's cluster."
    return table


def _summary(metrics: Metrics) -> str:
    summary = (
        f"\nDocuments: {metrics.n_documents:,}  Clusters: {metrics.n_clusters:,}  "
        f"Left alone: {metrics.n_alone:,}"
    )
    if metrics.n_labelled:
        scores = (f"{name} {getattr(metrics, field):.3f}" for field, name in _SCORE_NAMES.items())
        summary += f"\nLabelled: {metrics.n_labelled:,}  " + "  ".join(scores)
    return summary
