"""Chooses the columns for each field of a document, by their names and by what they hold."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC

from casetrace.core.counts import COUNTS, read_count
from casetrace.core.dates import Doubt, is_time_of_day, read_date
from casetrace.core.errors import Coded, Invalid, coded
from casetrace.core.zones import read_zone
from casetrace.files.exports.layout import RESULT_COLUMNS
from casetrace.files.ids import looks_rounded
from casetrace.files.names import ColumnNames, hinted
from casetrace.files.rows import Row, Table, listed
from casetrace.files.values import is_client, is_sentence, prose_in, text_at

_DOMINANCE = 2.5  # times the prose of the next column
_LEAST_PROSE = 4  # a row: two Chinese words, or four English ones
_WEB_PAGE = re.compile(r"(?i)\s*<(!doctype|html)")
_ID_NAME = re.compile(r"(?i:(\b|_)(id|key|uuid))$|[a-z]I[dD]$|[^\0-\x7f](?i:id)$|编号|編號")
_LONG_ID = re.compile(r"(?i)\d{14,}|(?=.*\d)[\da-f-]{20,}")
_ABOUT_SOMETHING_ELSE = re.compile(r"(?i)user|author|creator|parent|root|用户|作者|uid$")
_NAME = re.compile(r"(?i)(name|昵称|姓名|账号|网名|用户名)$")
_ABOUT_THE_CRAWL = re.compile(
    r"(?i)crawl|scrap|fetch|download|collect|modif|insert|add_ts|now|爬|抓取|采集|入库|注册"
)


@dataclass
class DocumentColumns:
    by_field: dict[str, list[str]]
    """The best first, and none empty. All but the id, which needs a look at the whole file."""
    id_candidates: list[str]
    time_of_day: str | None = None
    """A column that completes the date."""
    spare: dict[str, str] = field(default_factory=dict)
    """For the id and the date, a column that looks as if it held them, though its name is new."""
    warnings: list[Coded] = field(default_factory=list)


def find_columns(table: Table, sample: Sequence[Row], names: ColumnNames) -> DocumentColumns:
    return _Search(table, sample, names).run()


def dominant(prose: dict[str, int], rows: int) -> str | None:
    """The column that has clearly more prose than any other."""
    if not prose:
        return None
    first, *others = sorted(prose, key=prose.__getitem__, reverse=True)
    if not others:
        return first if prose[first] else None
    least = max(_DOMINANCE * prose[others[0]], _LEAST_PROSE * rows)
    return first if prose[first] >= least else None


class _Search:
    def __init__(self, table: Table, sample: Sequence[Row], names: ColumnNames) -> None:
        self._table, self._sample, self._names = table, sample, names
        self._texts_by_column: dict[str, list[str]] = {}
        self._found = names.candidates(table.columns)
        self._warnings: list[Coded] = []

    def run(self) -> DocumentColumns:
        found = self._found
        for columns in found.values():
            columns.sort(key=lambda column: not self._texts(column))
        clock = self._find_dates()
        if not self._table.is_export:
            self._drop_misnamed()
            self._find_text()
            self._find_parent()
            if hinted("page_id", found["id"]) and not self._names.is_chosen("url"):
                found["url"] += hinted("page_url", self._table.columns)
        spare = {} if self._table.is_export else self._find_spare(clock)
        id_candidates = found.pop("id")
        by_field = {name: columns for name, columns in found.items() if columns}
        return DocumentColumns(by_field, id_candidates, clock, spare, self._warnings)

    def _texts(self, column: str) -> list[str]:
        """Its values in the sample, but for empty ones and structures."""
        if column not in self._texts_by_column:
            values = (text_at(row.values, column) for row in self._sample)
            self._texts_by_column[column] = list(filter(None, values))
        return self._texts_by_column[column]

    def _mostly(self, column: str, is_such: Callable[[str], object], share: float = 0.5) -> bool:
        texts = self._texts(column)
        return bool(texts) and sum(bool(is_such(text)) for text in texts) >= share * len(texts)

    def _prose(self, column: str) -> int:
        return sum(map(prose_in, self._texts(column)))

    def _unclaimed(self) -> list[str]:
        """Not inside a column that is claimed, as `metadata.date` is."""
        claimed = {column for columns in self._found.values() for column in columns}
        claimed |= RESULT_COLUMNS
        return [
            column
            for column in self._table.columns
            if not {column, column.partition(".")[0]} & claimed and self._texts(column)
        ]

    def _find_dates(self) -> str | None:
        columns = self._found["published_at"]
        clocks = [column for column in columns if self._mostly(column, is_time_of_day, 1)]
        dates = [column for column in columns if column not in clocks]
        # A stable sort, so that a column with a doubtful date keeps its place.
        dates.sort(key=lambda column: not self._mostly(column, _may_be_date))
        self._found["published_at"] = dates or clocks
        return clocks[0] if dates and clocks else None

    def _drop_misnamed(self) -> None:
        def keep(name: str, is_right: Callable[[str], bool]) -> None:
            if not self._names.is_chosen(name):
                self._found[name] = list(filter(is_right, self._found[name]))

        keep("source", lambda column: not self._mostly(column, is_client, 0.4))
        keep("timezone", lambda column: "time" in column.lower() or self._mostly(column, _is_zone))
        if hinted("microblog", self._table.columns):
            for name in ("source", "url"):
                keep(name, lambda column: not hinted("misleading", [column]))
        for name in COUNTS:
            keep(
                name, lambda column: self._mostly(column, _is_count, 0.2) or self._is_empty(column)
            )
        for name in ("text", "title", "author", "source"):
            keep(name, lambda column: bool(self._texts(column)) or self._is_empty(column))

    def _is_empty(self, column: str) -> bool:
        return not any(row.values.get(column) for row in self._sample)

    def _find_text(self) -> None:
        found = self._found
        if self._names.is_chosen("text"):
            return self._require_content()
        named = found["text"]
        lesser = [
            column
            for column in hinted("lesser_text", self._unclaimed())
            if not self._mostly(column, _is_count, 0.9)
        ]
        real = [
            column for column in named if self._texts(column) and not self._holds_labels(column)
        ]
        if real:
            empty = [column for column in named if not self._texts(column)]
            found["text"] = [*real, *empty, *(each for each in lesser if not _is_comment(each))]
            return None
        rivals = [*named, *(column for column in self._may_be_text() if column not in lesser[1:])]
        filled = filter(self._texts, self._table.columns)
        prose = {column: self._prose(column) if column in rivals else 0 for column in filled}
        best = dominant(prose, len(self._sample))
        if best and best not in (*lesser, *named) and self._outweighs_title(best):
            warning = (
                f"No column has a usual name for the text, so {best[:60]!r} was taken, which holds "
                "the most. `columns` picks another."
            )
            self._warnings.append(coded("text_guessed", warning, "columns.text", column=best))
            lesser.insert(0, best)
        found["text"] = (
            [*lesser, *named]
            if best in lesser
            else sorted([*named, *lesser], key=lambda column: not self._texts(column))
        )
        return self._require_content()

    def _holds_labels(self, column: str) -> bool:
        """The same word or two in every row, as a button's 赞 or an API's `success`."""
        texts = set(self._texts(column))
        return len(texts) <= 2 + len(self._sample) // 50 and all(
            prose_in(text) <= 2 for text in texts
        )

    def _may_be_text(self) -> list[str]:
        columns = self._unclaimed()
        accounts = hinted("account", columns)
        return [
            column
            for column in columns
            if column not in accounts
            and not _ID_NAME.search(column)
            and not _NAME.search(column)
            and not ("." in column and self._is_about_something_else(column))
            and not self._mostly(column, _WEB_PAGE.match)
            and self._prose(column)
        ]

    def _is_about_something_else(self, path: str) -> bool:
        """As a post's comments are, and a picture's caption beside a title."""
        first, *_, last = path.split(".")
        is_named = self._names.field_of(last) == "text" or not self._found["title"]
        return not is_named or bool(
            hinted("replies", [first]) or _ABOUT_SOMETHING_ELSE.search(path)
        )

    def _outweighs_title(self, column: str) -> bool:
        """Beside a title, words that make no sentence are more likely tags or an address."""
        title = max(map(self._prose, self._found["title"]), default=0)
        is_varied = 2 * len(set(self._texts(column))) > len(self._texts(column))
        factor = 1 if self._mostly(column, is_sentence) else _DOMINANCE
        return not title or (is_varied and self._prose(column) >= factor * title)

    def _require_content(self) -> None:
        found, columns = self._found, self._table.columns
        bios = [each for each in hinted("lesser_text", found["text"][:1]) if not _is_comment(each)]
        has_profiles = bios and hinted("followers", columns)
        is_bare = not (found["title"] or found["published_at"] or self._names.is_chosen("text"))
        if has_profiles and is_bare:
            detail = (
                f"The rows describe accounts, not posts. There are: {listed(columns)}. "
                "If one holds a post's text, name it in `columns`."
            )
            raise Invalid("columns_not_found", coded("rows_are_accounts", detail, "columns.text"))
        if found["text"] or found["title"]:
            return
        likely = [column for column in self._may_be_text() if not self._holds_names(column)]
        suggestion = max(likely, key=self._prose, default="its name")
        example = json.dumps({"text": suggestion[:60]}, ensure_ascii=False)
        detail = (
            f"Cannot tell which column holds the text. There are: {listed(columns)}. "
            f"Name it in `columns`, such as {example}."
        )
        raise Invalid("columns_not_found", coded("no_text_column", detail, "columns.text"))

    def _holds_names(self, column: str) -> bool:
        is_short = self._prose(column) < _LEAST_PROSE * len(self._texts(column))
        return is_short or bool(_ABOUT_SOMETHING_ELSE.search(column))

    def _find_parent(self) -> None:
        """In a file of comments, the post's id is not the row's own but its parent's."""
        found, columns = self._found, self._table.columns
        text = found["text"][:1]
        if self._names.is_chosen("comment_of") or found["comment_of"]:
            return
        comments = hinted("comment_text", columns)
        if any(self._prose(column) for column in comments) and not hinted("comment_text", text):
            return  # posts, each with a comment beside it
        own = found["id"] if self._names.is_chosen("id") else hinted("comment_id", found["id"])
        posts = [column for column in hinted("post_id", columns) if self._texts(column)]
        posts = [column for column in posts if column not in own]
        if posts and found["title"] and self._holds_ids(posts[0]):
            return  # posts, though they name a thread of comments
        signs = hinted("comment_id", columns) + hinted("comment_text", text)
        if not signs and not hinted("comment_sign", columns):
            if not (posts and self._is_shared(posts[0], text)):
                found["comment_of"] = list(filter(self._names_rows, hinted("parent_id", columns)))
                return
            warning = (
                f"Rows share their {posts[0][:60]!r}, so they were taken for comments on those "
                'posts. With {"comment_of": null} in `columns` they are reports.'
            )
            self._warnings.append(
                coded("taken_for_comments", warning, "columns.comment_of", column=posts[0])
            )
        found["comment_of"] = posts[:1] or hinted("parent_id", columns)[:1]
        found["id"] = [column for column in dict.fromkeys(own + found["id"]) if column not in posts]

    def _names_rows(self, column: str) -> bool:
        ids = {each for id_column in self._found["id"][:1] for each in self._texts(id_column)}
        return self._mostly(column, ids.__contains__)

    def _is_shared(self, post_id: str, text: list[str]) -> bool:
        """By rows with ids and texts of their own, and no title."""
        ids = self._texts(post_id)
        own = [column for column in self._found["id"] if column.strip("_").lower() == "id"]
        if not (own and text) or self._found["title"] or any(map(looks_rounded, ids)):
            return False
        pairs = {
            (text_at(row.values, post_id), text_at(row.values, text[0])) for row in self._sample
        }
        return len(pairs) >= 1.5 * len(set(ids))

    def _find_spare(self, clock: str | None) -> dict[str, str]:
        unclaimed = [column for column in self._unclaimed() if column != clock]
        own = [column for column in unclaimed if not _ABOUT_SOMETHING_ELSE.search(column)]
        dates = [
            column
            for column in own
            if not _ABOUT_THE_CRAWL.search(column) and self._mostly(column, _is_date)
        ]
        ids = [column for column in own if self._holds_ids(column)]
        dates[:0] = filter(self._texts, self._found["published_at"][1:])
        spare = {"published_at": dates, "id": [] if self._found["id"] else ids}
        return {
            name: columns[0]
            for name, columns in spare.items()
            if columns and not self._names.is_chosen(name)
        }

    def _holds_ids(self, column: str) -> bool:
        texts = self._texts(column)
        is_unique = len(set(texts)) >= 0.9 * len(self._sample)
        return is_unique and bool(
            _ID_NAME.search(column) or self._mostly(column, _LONG_ID.fullmatch)
        )


def _is_count(text: str) -> bool:
    return read_count(text) is not None


def _is_zone(text: str) -> bool:
    return read_zone(text, UTC) is not None


def _is_comment(column: str) -> bool:
    return bool(hinted("comment_text", [column]))


def _may_be_date(text: str) -> bool:
    return read_date(text) is not Doubt.UNREADABLE


def _is_date(text: str) -> bool:
    """In a column of no known name, a short number is a count and not Excel's day."""
    found = read_date(text)
    is_number = text.replace(".", "", 1).isdecimal()
    if is_number and not re.fullmatch(r"1[2-9]\d{8}(\d{3})?(\.\d+)?|20\d{6}(\d{6})?", text):
        return False
    return not isinstance(found, Doubt) or found is Doubt.AMBIGUOUS or "月" in text[:4]
