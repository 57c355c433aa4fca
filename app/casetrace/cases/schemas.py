from datetime import datetime

from pydantic import Field

from casetrace.cases.tables import CaseStatus
from casetrace.runs.schemas import ElementCount
from casetrace.schemas import Output


class CaseRead(Output):
    id: str
    status: CaseStatus
    name: str = Field(
        description="The name that a user gave it, or else a member's headline.",
        examples=["骗取三千余名老人投资款，王某文被判无期"],
    )
    size: int
    distinct_size: int = Field(description="Copies, near copies and reposts count once.")
    keywords: list[str] = Field(examples=[["养老", "集资"]])
    elements: list[ElementCount]
    created_at: datetime
    first_published_at: datetime | None
    last_published_at: datetime | None
