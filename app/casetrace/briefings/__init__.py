"""Each case's story, its report, and the briefing of a day."""

MOST_DAYS = 366
CASES_LISTED = 10  # in each section of a briefing, by default
MOST_LISTED = 1000
