"""Everything that an operator can set, read from `CASETRACE_*` variables."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import Field, PositiveInt, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CASETRACE_", env_ignore_empty=True)

    data_dir: Path = Path("data")
    database_url: SecretStr | None = None
    api_key: SecretStr | None = None
    allowed_encoders: Annotated[list[str], NoDecode] = []
    worker_timeout_seconds: int = Field(default=30, ge=5)
    cached_matchers: PositiveInt = 4
    cached_corpora: PositiveInt = 8
    change_retention_days: float = Field(default=30, gt=0, le=36_500)

    max_text_characters: PositiveInt = 200_000
    max_request_documents: PositiveInt = 10_000
    max_request_pairs: PositiveInt = 10_000
    max_body_bytes: PositiveInt = 64 * 2**20
    max_upload_bytes: PositiveInt = 2**30  # an uploaded file, also once unpacked
    max_metadata_bytes: PositiveInt = 64 * 2**10
    max_metadata_depth: int = Field(default=16, ge=1, le=100)
    max_page_size: PositiveInt = 1_000
    max_run_documents: PositiveInt = 1_000_000
    max_queued_jobs: PositiveInt = 100
    max_job_memory_bytes: PositiveInt | None = None
    max_job_seconds: PositiveInt = 24 * 3600
    kept_run_models: PositiveInt | None = None

    @field_validator("data_dir")
    @classmethod
    def _make_absolute(cls, path: Path) -> Path:
        return path.expanduser().absolute()

    @field_validator("api_key")
    @classmethod
    def _check_sendable(cls, key: SecretStr | None) -> SecretStr | None:
        if key is not None and not re.fullmatch("[!-~]+", key.get_secret_value()):
            raise ValueError("Use only ASCII letters, digits and punctuation, with no white space")
        return key

    @field_validator("allowed_encoders", mode="before")
    @classmethod
    def _split_at_commas(cls, value: object) -> object:
        if isinstance(value, str):
            return [name.strip() for name in value.split(",") if name.strip()]
        return value
