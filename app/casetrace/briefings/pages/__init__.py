"""Writes a briefing or a case's report as JSON, Markdown or a Word file.

`briefing` and `report` lay a page out as `blocks`, which `markdown` and `word` write.
"""

from casetrace.briefings.pages.formats import MEDIA_TYPES, file_stem, write_page

__all__ = ["MEDIA_TYPES", "file_stem", "write_page"]
