"""RSS and Atom."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any

import feedparser

from casetrace.core.errors import coded
from casetrace.files.decoding import TextFile
from casetrace.files.rows import CUT_FILE, CUT_ROW, Row, Skip, Table, invalid_file

# The root element, after any declaration, style sheet, comment or document type.
_FEED = re.compile(
    r"(?s)(?>\s*(?:<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>))*\s*"
    r"<(?:\w+:)?(?:rss|feed|RDF)[\s>]"
)
_READ = {"id", "title", "summary", "link", "author", "published", "updated", "comments"}
_READ |= {"slash_comments", "news_source"}
_ENTRY_START = re.compile(r"<(?:atom:)?(?:item|entry)[\s>]")
_ENTRY_END = re.compile(r"(?s).*</(?:atom:)?(?:item|entry)\s*>")
_FEED_END = re.compile(r"</(?:\w+:)?(?:rss|feed|RDF)\s*>")


def is_feed(opening: str) -> bool:
    return bool(_FEED.match(opening))


def feed_table(file: TextFile) -> Table:
    text = file.whole("a feed").lstrip()
    if "<!ENTITY" in text:  # a few bytes of these can stand for gigabytes
        detail = f"{file.source.name} declares XML entities. Save the feed without them."
        raise invalid_file("xml_entities", detail, file=file.source.name)
    whole = _ENTRY_END.match(text)
    rest = text[whole.end() :] if whole else text
    is_cut = not _FEED_END.search(rest)
    if is_cut:
        text = text.removesuffix(rest)
        file.warn(CUT_FILE)
    # As a stream, since feedparser would take a string for a path or an address.
    feed = feedparser.parse(
        io.BytesIO(text.encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if feed.bozo and not is_cut:
        warning = "The feed is not well-formed XML, so check that it was read as it was meant."
        file.warn(coded("malformed_feed", warning))
    rows: list[Row | Skip] = [
        Row(number, {column: value for column, value in _values(entry, feed.feed) if value})
        for number, entry in enumerate(feed.entries, 1)
    ]
    columns = list({key: None for row in rows if isinstance(row, Row) for key in row.values})
    if is_cut and _ENTRY_START.search(rest):
        rows.append(Skip(len(rows) + 1, CUT_ROW))
    return Table(
        format="feed",
        encoding=file.encoding,
        columns=columns,
        rows=rows.__iter__,
        warnings=file.warnings,
    )


def _values(entry: Any, channel: Any) -> Iterator[tuple[str, Any]]:
    summary = entry.get("summary", "")
    texts = sorted({summary, *(part.value for part in entry.get("content", ()))}, key=len)
    title, publisher = entry.get("title", ""), entry.get("source", {}).get("title")
    is_markup = entry.get("title_detail", {}).get("type") == "text/html"
    yield from {
        "id": entry.get("id"),
        "title": html.unescape(title) if is_markup else title,
        "text": texts.pop(),
        "summary": "\n".join(texts).strip(),
        "url": entry.get("link") if entry.get("links") or "://" in entry.get("link", "") else None,
        "source": publisher or entry.get("news_source") or channel.get("title"),
        "author": entry.get("author_detail", {}).get("name") or entry.get("author"),
        # As written: feedparser takes a time with no zone for UTC.
        "published_at": entry.get("published") or dict.get(entry, "updated"),
        "comments": entry.get("slash_comments"),
        "categories": [tag.term for tag in entry.get("tags", ())],
    }.items()
    # A site's own elements, one of which may be the text.
    yield from ((key, entry[key]) for key in entry if key not in _READ and type(entry[key]) is str)
