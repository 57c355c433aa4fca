from pydantic import ConfigDict

from casetrace.core.schemas import Name
from casetrace.corpora.schemas import CorpusSettings
from casetrace.runs.schemas import AutoRun


class CorpusUpdate(CorpusSettings):
    """Fields that are left out stay as they are. Stored times and finished runs do not change."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"stop_words": ["本报讯"]}]})

    auto_run: AutoRun | None = None


class CorpusCreate(CorpusUpdate):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"name": "news", "description": "Court and police news"}]}
    )

    name: Name
