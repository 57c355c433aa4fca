"""A briefing or a case's report as a file."""

import json
import re

from casetrace.briefings.pages.briefing import briefing_title, lay_out_briefing
from casetrace.briefings.pages.markdown import write_markdown
from casetrace.briefings.pages.report import lay_out_report
from casetrace.briefings.pages.text import has_chinese
from casetrace.briefings.pages.wording import Wording
from casetrace.briefings.schemas import Briefing, CaseReport, Language, PageFormat

MEDIA_TYPES: dict[PageFormat, str] = {
    "json": "application/json",
    "md": "text/markdown; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}

_LONGEST_NAME = 50  # characters, so that a file's name stays under 255 bytes


def write_page(
    content: Briefing | CaseReport, page_format: PageFormat, language: Language | None
) -> bytes:
    if page_format == "json":
        # `model_dump_json` fails on a lone surrogate, which a file's name can have.
        text = json.dumps(
            content.model_dump(mode="json"), ensure_ascii=False, separators=(",", ":")
        )
        return text.encode(errors="replace")
    say = _wording(content, language)
    if isinstance(content, Briefing):
        page = lay_out_briefing(content, say)
    else:
        page = lay_out_report(content, say)
    if page_format == "md":
        return write_markdown(page).encode()
    # Only Word files need python-docx and Pillow, which are slow to import.
    from casetrace.briefings.pages.word import write_word

    return write_word(page)


def file_stem(content: Briefing | CaseReport, language: Language | None) -> str:
    """A name for the file, without a suffix. It has only letters, digits, `_` and `-`."""
    say = _wording(content, language)
    if isinstance(content, Briefing):
        title = briefing_title(content, say)
        parts = [title, content.corpus[:_LONGEST_NAME], str(content.date or "")]
    else:
        parts = [say("report.title"), content.case.short_name[:_LONGEST_NAME]]
    return "-".join(re.findall(r"\w+", " ".join(parts)))


def _wording(content: Briefing | CaseReport, language: Language | None) -> Wording:
    """By default in the language of most documents that it quotes, or Chinese if it quotes none."""
    chinese = sum(has_chinese(each.title) for each in content.documents)
    usual: Language = "zh" if 2 * chinese >= len(content.documents) else "en"
    return Wording(language or usual, content.timezone)
