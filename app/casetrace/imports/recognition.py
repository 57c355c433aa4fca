"""Finds the stored document that each row of a file is, so that none is overwritten or doubled.

Files that each count from 1 share their ids, and a stored report can come again under another.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise, product
from typing import Any

from sqlalchemy import Row, delete, func, insert, select
from sqlalchemy.orm import Session

from casetrace.db.tables import Rows, in_chunks
from casetrace.documents.intake import CONTENT_ID_LENGTH, NewDocument, Origin
from casetrace.documents.storing import GIVEN_COLUMNS, differs
from casetrace.documents.tables import Document, FileId
from casetrace.files.ids import LONG_ID

Stored = Row[*tuple[Any, ...]]
Fits = Callable[[Stored, NewDocument], bool]

_STORED = select(*(getattr(Document, name) for name in GIVEN_COLUMNS))
_REFERENCES = ("comment_of", "repost_of")
_TOKEN = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_COMPARED = 3000  # characters of a text
_LEAST_SHARED = 0.7  # of the shorter text's pairs of neighbouring words or Chinese characters
_NEARLY_ALL = 0.85
_TELLING_TITLE = 8  # characters


@dataclass
class Batch:
    rows: Rows = field(default_factory=dict)
    """Those that are new or changed, by the ids to store them under."""
    new_ids: set[str] = field(default_factory=set)
    file_ids: dict[str, str | None] = field(default_factory=dict)
    """For an id that the file gave, the other one that its document has, or None to forget that."""
    displaced: int = 0
    """Rows whose id in the file is that of another stored report."""
    has_unsure_parents: bool = False
    """Some row refers to an id that several earlier files used."""


class Recogniser:
    """For one import."""

    def __init__(self, session: Session, corpus_key: int) -> None:
        self._corpus_key = corpus_key
        any_document = select(Document.id).filter_by(corpus_key=corpus_key).limit(1)
        made_id = any_document.where(func.length(Document.id) == CONTENT_ID_LENGTH)
        # Without these, a row with a new id needs little or no further look.
        self._has_others = session.scalar(any_document) is not None
        self._has_made_ids = session.scalar(made_id) is not None
        self._renumbered: dict[int, str] = {}  # stored ids, by a hash of their documents' words
        self._claimed: set[str] = set()  # stored ids that a row with another id has taken
        self._moved: set[str] = set()  # ids of this file whose documents have others

    def sort(self, session: Session, rows: Rows, documents: Mapping[str, NewDocument]) -> Batch:
        """Both are by the ids that the file gives."""
        stored, batch = self._load(session, rows), Batch()
        strangers = {
            key: document.origin
            for key, document in documents.items()
            if document.origin and self._is_in_doubt(document, document.origin, stored.get(key))
        }
        holders = self._holders(session, list(strangers))
        new_ids = self._identify(session, strangers, documents, holders, stored)
        for key, new_id in new_ids.items():
            if new_id != key and (column := strangers[key].id_column):
                batch.file_ids[key] = new_id
                batch.displaced += key in stored
                self._moved.add(key)
                rows[key]["user_metadata"] = rows[key]["user_metadata"] | {column: key}
            elif key in holders and key not in stored:
                batch.file_ids[key] = None
            rows[key]["id"] = new_id
        self._redirect_references(session, rows, stored, batch)
        for row in rows.values():
            if (old := stored.get(row["id"])) is None or differs(old, row):
                batch.rows[row["id"]] = row
        batch.new_ids = batch.rows.keys() - stored.keys()
        return batch

    def remember(self, session: Session, batch: Batch) -> None:
        """Once its rows are stored."""
        connection = session.connection()
        for some in in_chunks(list(batch.file_ids)):
            earlier = delete(FileId).filter_by(corpus_key=self._corpus_key)
            connection.execute(earlier.where(FileId.file_id.in_(some)))
            ids = {each: new_id for each in some if (new_id := batch.file_ids[each])}
            keys = select(Document.id, Document.key).filter_by(corpus_key=self._corpus_key)
            key_of = dict(session.execute(keys.where(Document.id.in_(ids.values()))).all())
            if rows := [{"file_id": each, "document_key": key_of[ids[each]]} for each in ids]:
                connection.execute(insert(FileId).values(corpus_key=self._corpus_key), rows)

    def _is_in_doubt(self, new: NewDocument, origin: Origin, old: Stored | None) -> bool:
        if old is None:
            return self._has_others
        return origin.id_column is not None and not _is_same(old, new)

    def _identify(
        self,
        session: Session,
        strangers: Mapping[str, Origin],
        documents: Mapping[str, NewDocument],
        holders: Mapping[str, str],
        stored: dict[str, Stored],
    ) -> dict[str, str]:
        """The id to store each stranger under. The documents that it looks up join `stored`."""
        self._renumbered |= {_words_of(stored[key]): key for key in strangers if key in stored}
        content_ids = {
            key: origin.content_ids() if self._has_made_ids or key in stored else []
            for key, origin in strangers.items()
        }
        hunches = {
            key: [
                holders.get(key),
                *origin.former_column_ids(),
                self._renumbered.get(_words_of(documents[key])),
            ]
            for key, origin in strangers.items()
        }
        others = set(filter(None, chain(*content_ids.values(), *hunches.values())))
        stored |= self._load(session, others - documents.keys())
        found: dict[str, str] = {}

        def claim(key: str, ids: Iterable[str | None], fits: Fits) -> None:
            for each in ids if key not in found else ():
                is_free = each not in self._claimed and (each in strangers or each not in documents)
                if each in stored and is_free and fits(stored[each], documents[key]):
                    found[key] = each
                    self._claimed.add(each)
                    return

        for key in strangers:
            claim(key, hunches[key], _is_same)
            claim(key, content_ids[key], lambda old, new: True)
        # Only now, so that a look-alike takes no report from the row that has it word for word.
        is_edit = _Telltales(documents.values()).is_edit
        for met in (holders, {key: key for key in documents if key in stored}):
            unmatched = [key for key in met if key in strangers and found.get(key) != met[key]]
            edits = [key for key in unmatched if is_edit(stored[met[key]], documents[key])]
            # Where the ids mostly stand for other reports, a likeness is more often chance.
            is_trusted = 2 * (len(unmatched) - len(edits)) <= len(met)
            for key in edits:
                claim(key, [met[key]], is_edit if is_trusted else _is_slight_edit)
        return {key: content_ids[key][0] if key in stored else key for key in strangers} | found

    def _redirect_references(
        self, session: Session, rows: Rows, stored: Mapping[str, Stored], batch: Batch
    ) -> None:
        """To parents and originals that are stored under other ids than their file gave them."""
        named = {row[name] for row in rows.values() for name in _REFERENCES} - {None}
        moved = self._holders(session, list(named - rows.keys())) | batch.file_ids
        shared = self._load(session, named & moved.keys() - self._moved)
        for row, name in product(rows.values(), _REFERENCES) if moved else ():
            if new_id := moved.get(row[name]):
                old = stored.get(row["id"])
                # A later file may have taken the id that a stored row meant.
                kept = old and row[name] not in self._moved and getattr(old, name)
                if kept and (kept != row[name] or row[name] in shared):
                    row[name] = kept
                else:
                    batch.has_unsure_parents |= row[name] in shared
                    row[name] = new_id

    def _holders(self, session: Session, file_ids: Sequence[str]) -> dict[str, str]:
        query = select(FileId.file_id, Document.id).where(FileId.corpus_key == self._corpus_key)
        query = query.join(Document, Document.key == FileId.document_key)
        queries = (query.where(FileId.file_id.in_(some)) for some in in_chunks(file_ids))
        return {file_id: found for each in queries for file_id, found in session.execute(each)}

    def _load(self, session: Session, ids: Iterable[str]) -> dict[str, Stored]:
        query = _STORED.where(Document.corpus_key == self._corpus_key)
        queries = (query.where(Document.id.in_(some)) for some in in_chunks(list(ids)))
        return {row.id: row for each in queries for row in session.execute(each)}


class _Telltales:
    """An address or a title tells a report only if the other rows have other ones."""

    def __init__(self, documents: Iterable[NewDocument]) -> None:
        self._urls, self._titles = Counter[str | None](), Counter[str]()
        for document in documents:
            self._urls[document.url] += 1
            self._titles[_without_digits(document.title)] += 1

    def is_edit(self, old: Stored, new: NewDocument) -> bool:
        """Of two documents that files gave the same id."""
        if new.url and old.url == new.url and self._urls[new.url] == 1:
            return True
        if _is_another_post(old, new):
            return False
        title = _without_digits(new.title)
        if old.title == new.title and len(title) >= _TELLING_TITLE and self._titles[title] == 1:
            return True
        if (
            old.title
            and new.title
            and old.title != new.title
            and _shared(old.title, new.title) < _LEAST_SHARED
        ):
            return _is_slight_edit(old, new)  # two outlets can quote one notice at length
        if old.text and new.text:
            return _shared(old.text, new.text) >= _LEAST_SHARED
        return _shared(old.title or old.text, new.title or new.text or "") >= _LEAST_SHARED


def _is_slight_edit(old: Stored, new: NewDocument) -> bool:
    first, second = (each.text or each.title or "" for each in (old, new))
    is_as_long = min(len(first), len(second)) >= _LEAST_SHARED * max(len(first), len(second))
    is_as_old = old.published_at == new.published_at
    return is_as_long and is_as_old and _shared(first, second) >= _NEARLY_ALL


def _is_same(old: Stored, new: NewDocument) -> bool:
    """Its words are in the row, though an earlier release may have read other columns for them."""
    values = (None, "", new.title, new.text, *new.user_metadata.values())
    has_text = old.text in values and (old.text or old.title in values)
    return bool(has_text) and not _is_another_post(old, new)


def _is_another_post(old: Stored, new: NewDocument) -> bool:
    """Two people can write 加油, and two files give them the same number."""
    pairs = ((old.url, new.url), (old.author, new.author), (old.published_at, new.published_at))
    return len(new.id) < LONG_ID and sum(bool(a and b and a != b) for a, b in pairs) > 1


def _words_of(document: Stored | NewDocument) -> int:
    return hash((document.title, document.text, document.published_at))


def _without_digits(title: str | None) -> str:
    return re.sub(r"\d", "", title or "")


def _shared(first: str, second: str) -> float:
    a, b = (set(pairwise(_TOKEN.findall(text[:_COMPARED].lower()))) for text in (first, second))
    return len(a & b) / (min(len(a), len(b)) + 1)
