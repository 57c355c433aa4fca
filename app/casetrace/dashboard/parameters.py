"""Query parameters that several of the dashboard's routes take."""

from datetime import timedelta
from typing import Annotated

from fastapi import Depends, Query

from casetrace.dashboard.growth import parse_duration


async def _growth_window(
    window: Annotated[
        str,
        Query(
            max_length=100,
            description="What `growth` is counted over, such as `90m`, `24h`, `7d` or `PT24H`. "
            "A bare number is hours.",
        ),
    ] = "24h",
) -> timedelta:
    return parse_duration(window)


GrowthWindow = Annotated[timedelta, Depends(_growth_window)]
