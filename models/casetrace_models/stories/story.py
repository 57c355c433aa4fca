"""One case's story, in one call."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from zoneinfo import ZoneInfo

from casetrace_models.cases.profile import Profile
from casetrace_models.cases.summaries import ClusterSummary
from casetrace_models.core.documents import Document, as_documents
from casetrace_models.core.errors import DataError, ParameterError
from casetrace_models.features.extractor import Features
from casetrace_models.features.lexicon import Lexicon
from casetrace_models.features.signature import Signature
from casetrace_models.features.weights import TermWeights
from casetrace_models.stories.chronicle import Chronicle, Report
from casetrace_models.stories.milestones import Course, Milestone
from casetrace_models.stories.naming.short_names import short_names
from casetrace_models.stories.steps import Stage
from casetrace_models.stories.summary.composing import Quote, quote_summary
from casetrace_models.stories.summary.gist import summary_sources


@dataclass(frozen=True)
class Story:
    """Each `key` in `milestones` and `summary` is a position among the reports."""

    short_name: str
    latest_headline: str | None
    started_at: datetime | None
    stage: Stage | None
    milestones: list[Milestone]
    summary: list[Quote]

    @classmethod
    def of(
        cls,
        reports: Iterable[str | Document],
        cluster: ClusterSummary | None = None,
        *,
        timezone: str = "Asia/Shanghai",
        until: datetime | None = None,
    ) -> Self:
        """Of the reports of one case.

        Args:
            cluster: theirs, from a fit. Its keywords are better, as it has seen other cases.
            timezone: where days begin and end. A time with no zone is in it.
            until: tell the case as it stood before this time.
        """
        if not (documents := as_documents(reports)):
            raise DataError("There are no reports to tell a story of.")
        try:
            zone = ZoneInfo(timezone)
        except (KeyError, ValueError, OSError):
            raise ParameterError(f"timezone must be an IANA name, not {timezone!r}.") from None
        features = Features.of(documents)
        signatures = Signature.of_features(features, Lexicon.learn(features))
        subject = cluster or Profile.of(signatures, TermWeights.learn([]))
        words = [*subject.keywords, *(element.text for element in subject.elements)]

        every = [
            Report(key, document.published_at, None if signature.is_silent else signature.copy_key)
            for key, (document, signature) in enumerate(zip(documents, signatures, strict=True))
        ]
        sample = {key: documents[key] for key in Chronicle.sample(every, zone)}
        course = Course.of(Chronicle(zone).extended(every, sample, words), until)
        sources = {key: documents[key] for key in summary_sources(course)}
        return cls(
            short_name=next(iter(short_names(list(sample.values()), subject)), ""),
            latest_headline=course.latest.headline if course.latest else None,
            started_at=course.started_at,
            stage=course.stage,
            milestones=list(course.milestones),
            summary=quote_summary(course, sources, words),
        )
