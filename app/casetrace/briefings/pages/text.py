"""Makes users' text and addresses fit to print."""

import re
from itertools import accumulate, takewhile
from unicodedata import east_asian_width
from urllib.parse import quote, urlsplit

from pydantic import HttpUrl, ValidationError

# What XML forbids, other controls, and the marks that would turn the rest of a line around.
_UNPRINTABLE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_CHINESE = re.compile(r"[\u3001-\u303f\u3400-\u9fff\uff01-\uff5e]")
_FINISHED = re.compile(r"[。！？!?.…][”’\"'」』）)】]*$")
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*\.?(:\d+)?")
_LONGEST_ADDRESS = 2000  # Word calls a file with a much longer link damaged


def printable(text: str) -> str:
    """On one line. A space at either end is kept, as the text may be a part of a line."""
    return re.sub(" {2,}", " ", _UNPRINTABLE.sub("", re.sub(r"\s", " ", text)))


def tidy(text: str | None) -> str:
    return printable(text or "").strip()


def has_chinese(text: str) -> bool:
    return _CHINESE.search(text) is not None


def shorten(text: str, width: int) -> str:
    """A Chinese character is two wide."""
    text = tidy(text)
    if 2 * len(text) <= width:
        return text
    widths = accumulate(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
    length = len(list(takewhile(lambda used: used <= width, widths)))
    if length == len(text):
        return text
    return re.sub(r" [A-Za-z]{0,20}$", "", text[:length]) + "…"


def as_sentence(text: str) -> str:
    """Headlines have no full stop, and would run into each other."""
    if _FINISHED.search(text):
        return text
    return text.rstrip("，,；;：:、 ") + ("。" if has_chinese(text) else ".")


def web_address(url: str | None) -> str | None:
    """An http or https address in ASCII, with nothing that could end a link. Otherwise None."""
    if not url or not re.fullmatch(r"(?i)https?://[^\x00-\x1f]+", url.strip()):
        return None
    try:
        parts = urlsplit(str(HttpUrl(url)))
    except (ValidationError, ValueError):
        return None
    if not _HOST.fullmatch(parts.netloc):
        return None
    start, mark, fragment = re.sub(r"%(?![0-9A-Fa-f]{2})", "%25", parts.geturl()).partition("#")
    address = mark.join(quote(part, safe="%/:?=&@!$'()*+,;") for part in (start, fragment))
    return address if len(address) <= _LONGEST_ADDRESS else None
