"""Finds the stored document that each row of a file is, so that none is overwritten or doubled.

Files that each count from 1 share their ids, and a stored report can come again under another.
A row's *file id* is the one that the file gives it, or else the one made from its content.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain, product

from sqlalchemy import delete, func, insert, select
from sqlalchemy.orm import Session

from casetrace.core.errors import Coded, coded
from casetrace.core.schemas import digest
from casetrace.db.tables import Rows, in_chunks
from casetrace.documents.intake import CONTENT_ID_LENGTH, REFERENCES, NewDocument, Origin
from casetrace.documents.storing import GIVEN_COLUMNS, differs
from casetrace.documents.tables import Document, FileId
from casetrace.files.ids import LONG_ID
from casetrace.imports.likeness import EditFinder, StoredRow, is_same, is_slight_edit

_STORED = select(*(getattr(Document, name) for name in GIVEN_COLUMNS))
_MOST_NUMBERED = 50_000  # the latest documents with short ids, among which a row is looked for
_OPENING = 100  # characters
_UNSURE_PARENTS = coded(
    "unsure_parents",
    "Comments or reposts name ids that several files used. They were linked to the documents of "
    "the latest file that had to take other ids.",
)
_KEPT_AS_REPORTS = coded(
    "kept_as_reports",
    "Some comments are already stored as reports, and stay so while the corpus lacks their posts.",
)


@dataclass
class Batch:
    rows: Rows = field(default_factory=dict)
    """Those that are new or changed, by the ids to store them under."""
    new_ids: set[str] = field(default_factory=set)
    other_ids: dict[str, str | None] = field(default_factory=dict)
    """By file id, the other id that a report is stored under, or None to forget an earlier one."""
    displaced: int = 0
    """Rows whose file id is that of another stored report."""
    warnings: set[Coded] = field(default_factory=set)


class _Stored(dict[str, StoredRow]):
    """The documents that a batch has looked up and found, by id."""

    def __init__(self, session: Session, corpus_key: int) -> None:
        self.session, self.corpus_key = session, corpus_key
        self._asked: set[str | None] = {None}

    def load(self, ids: Iterable[str | None]) -> None:
        new = set(ids) - self._asked
        self._asked |= new
        query = _STORED.where(Document.corpus_key == self.corpus_key)
        for some in in_chunks(list(new)):
            rows = self.session.execute(query.where(Document.id.in_(some)))
            self.update((row.id, row) for row in rows)

    def other_ids(self, file_ids: Iterable[str]) -> dict[str, str]:
        """As earlier batches noted them."""
        query = select(FileId.file_id, Document.id).where(FileId.corpus_key == self.corpus_key)
        query = query.join(Document, Document.key == FileId.document_key)
        queries = (query.where(FileId.file_id.in_(some)) for some in in_chunks(list(file_ids)))
        return {file_id: found for each in queries for file_id, found in self.session.execute(each)}


class _Choices(dict[str, str]):
    """By file id, the ids that a batch's doubtful rows are to be stored under."""

    def __init__(
        self,
        documents: Mapping[str, NewDocument],
        doubtful: Mapping[str, Origin],
        stored: _Stored,
        taken: set[str],
    ) -> None:
        self.documents, self.doubtful, self.stored, self._taken = documents, doubtful, stored, taken

    def offer(self, key: str, new_id: str) -> bool:
        """The row takes it, unless it has one already or another row has this one."""
        is_own_elsewhere = new_id in self.documents and new_id not in self.doubtful
        if key in self or new_id in self._taken or is_own_elsewhere:
            return False
        self[key] = new_id
        self._taken.add(new_id)
        return True


class Recogniser:
    """For one import."""

    def __init__(self, session: Session, corpus_key: int) -> None:
        self._corpus_key = corpus_key
        any_document = select(Document.id).filter_by(corpus_key=corpus_key).limit(1)
        made_id = any_document.where(func.length(Document.id) == CONTENT_ID_LENGTH)
        # Without these, a row with a new id needs little or no further look.
        self._has_others = session.scalar(any_document) is not None
        self._has_made_ids = session.scalar(made_id) is not None
        self._numbered: dict[int, str] | None = None  # ids, by a hash of their documents' openings
        self._taken: set[str] = set()  # ids that rows with other file ids are stored under
        self._moved: dict[str, str] = {}  # those ids, by the file ids
        # For each kind of id: the rows that it led to their own reports, less those it did not.
        self._trust = Counter[str]()

    def match(self, session: Session, rows: Rows, documents: Mapping[str, NewDocument]) -> Batch:
        """Both are by file id. The rows are changed to what is to be stored."""
        stored, batch = _Stored(session, self._corpus_key), Batch()
        stored.load(rows)
        doubtful = {
            key: document.origin
            for key, document in documents.items()
            if document.origin and self._is_doubtful(document, document.origin, stored.get(key))
        }
        noted = stored.other_ids(doubtful)
        for key, new_id in self._choose_ids(doubtful, documents, noted, stored).items():
            row, column = rows[key], doubtful[key].id_column
            row["id"] = new_id
            if new_id != key and column:
                row["user_metadata"] = row["user_metadata"] | {column: key}
                batch.displaced += key in stored
                self._moved[key] = new_id
                if not row["comment_of"]:  # a comment's number must not hide a post's
                    batch.other_ids[key] = new_id
            elif key in noted and key not in stored and not row["comment_of"]:
                batch.other_ids[key] = None
        self._redirect_references(rows, stored, batch)
        self._keep_reports(rows, stored, batch)
        for row in rows.values():
            if (old := stored.get(row["id"])) is None or differs(old, row):
                batch.rows[row["id"]] = row
        batch.new_ids = batch.rows.keys() - stored.keys()
        return batch

    def remember(self, session: Session, batch: Batch) -> None:
        """Once its rows are stored."""
        connection = session.connection()
        for some in in_chunks(list(batch.other_ids)):
            earlier = delete(FileId).filter_by(corpus_key=self._corpus_key)
            connection.execute(earlier.where(FileId.file_id.in_(some)))
            ids = {each: other for each in some if (other := batch.other_ids[each])}
            keys = select(Document.id, Document.key).filter_by(corpus_key=self._corpus_key)
            key_of = dict(session.execute(keys.where(Document.id.in_(ids.values()))).all())
            if rows := [{"file_id": each, "document_key": key_of[ids[each]]} for each in ids]:
                connection.execute(insert(FileId).values(corpus_key=self._corpus_key), rows)

    def _is_doubtful(self, new: NewDocument, origin: Origin, old: StoredRow | None) -> bool:
        if old is None:
            return self._has_others
        return origin.id_column is not None and not is_same(old, new)

    def _choose_ids(
        self,
        doubtful: Mapping[str, Origin],
        documents: Mapping[str, NewDocument],
        noted: Mapping[str, str],
        stored: _Stored,
    ) -> dict[str, str]:
        if self._numbered is None and any(len(key) < LONG_ID for key in doubtful.keys() & stored):
            self._numbered = _numbered_documents(stored)
        content_ids, guesses = {}, {}
        for key, origin in doubtful.items():
            new = documents[key]
            content_ids[key] = origin.content_ids() if self._has_made_ids or key in stored else []
            opening = _opening(new.text, new.title, new.published_at, new.url, new.comment_of)
            renumbered = (self._numbered or {}).get(opening)
            guesses[key] = [noted.get(key), *origin.former_column_ids(), renumbered]
        stored.load(chain(*content_ids.values(), *guesses.values()))
        choices = _Choices(documents, doubtful, stored, self._taken)
        for key in doubtful:
            for other in filter(None, guesses[key]):
                if other in stored and is_same(stored[other], documents[key]):
                    choices.offer(key, other)
            for other in filter(stored.__contains__, content_ids[key]):
                choices.offer(key, other)
        # Only now, so that a look-alike takes no report from the row that has it word for word.
        self._find_edits(choices, "noted", noted)
        self._find_edits(choices, "own", {key: key for key in documents if key in stored})
        for key in filter(stored.__contains__, doubtful):
            if key not in choices and not choices.offer(key, content_ids[key][0]):
                # A row with the same words and another number has that id.
                made = digest([content_ids[key][0], key])[:CONTENT_ID_LENGTH]
                stored.load([made])
                choices[key] = made
        return {key: key for key in doubtful} | choices

    def _find_edits(self, choices: _Choices, kind: str, met: Mapping[str, str]) -> None:
        """`met` has, by file id, the stored document that one kind of id leads to."""
        pairs = {
            key: (choices.stored[other], choices.documents[key])
            for key, other in met.items()
            if key in choices.doubtful and choices.get(key) != other
        }
        finder = EditFinder(choices.documents.values() if pairs else ())
        edits = {key for key in pairs if finder.is_edit(*pairs[key])}
        # Where the ids mostly stand for other reports, a likeness is more often chance.
        self._trust[kind] += len(met) - 2 * (len(pairs) - len(edits))
        trust = self._trust[kind]
        for key in pairs:
            is_edit = key in edits and (trust >= 0 or is_slight_edit(*pairs[key]))
            if is_edit or (trust > 0 and choices.doubtful[key].has_lasting_id):
                choices.offer(key, met[key])

    def _redirect_references(self, rows: Rows, stored: _Stored, batch: Batch) -> None:
        """To parents and originals that are stored under other ids than their file gave them."""
        named = {row[name] for row in rows.values() for name in REFERENCES if row[name]}
        by_other_files = stored.other_ids(named - rows.keys() - self._moved.keys())
        stored.load(by_other_files)
        for row, name in product(rows.values(), REFERENCES) if named else ():
            file_id, old = row[name], stored.get(row["id"])
            if file_id in self._moved:
                row[name] = self._moved[file_id]
            elif file_id in by_other_files:
                # A later file may have taken the id that a stored row meant.
                earlier = getattr(old, name) if old else None
                if earlier and (earlier != file_id or file_id in stored):
                    row[name] = earlier
                    continue
                row[name] = by_other_files[file_id]
                if file_id in stored:
                    batch.warnings.add(_UNSURE_PARENTS)

    def _keep_reports(self, rows: Rows, stored: _Stored, batch: Batch) -> None:
        """As comments on nothing they would leave their cases, which users may have made."""
        turned = [
            row
            for row in rows.values()
            if row["comment_of"] and (old := stored.get(row["id"])) and not old.comment_of
        ]
        stored.load(row["comment_of"] for row in turned)
        for row in turned:
            if row["comment_of"] not in stored and row["comment_of"] not in rows:
                row["user_metadata"] = row["user_metadata"] | {"comment_of": row["comment_of"]}
                row["comment_of"] = None
                batch.warnings.add(_KEPT_AS_REPORTS)


def _numbered_documents(stored: _Stored) -> dict[int, str]:
    """For a file that is numbered anew at each crawl."""
    query = (
        select(Document.id, func.substr(Document.text, 1, _OPENING), Document.title)
        .add_columns(Document.published_at, Document.url, Document.comment_of)
        .where(Document.corpus_key == stored.corpus_key, func.length(Document.id) < LONG_ID)
        .order_by(Document.key.desc())
        .limit(_MOST_NUMBERED)
    )
    return {_opening(*rest): each for each, *rest in stored.session.execute(query)}


def _opening(text: str | None, *fields: object) -> int:
    return hash((text and text[:_OPENING], *fields))
