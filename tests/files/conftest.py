import io

import pytest
import xlsxwriter

from casetrace.core.settings import Settings
from casetrace.documents.file_reader import DocumentReader
from casetrace.files import ReadOptions, Skip
from casetrace.pairs.file_reader import PairReader


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads content that is stored under another name, as an upload is. Gives the reader, with
    what it found as `items`."""
    path = tmp_path_factory.mktemp("files") / "upload"

    def run(content, name="in.csv", *, pairs=False, limits=None, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        arguments = (Settings(**limits or {}), ReadOptions(**options))
        if pairs:
            reader = PairReader(path, name, *arguments)
        else:
            reader = DocumentReader(path, name, "Asia/Shanghai", *arguments)
        reader.items = [outcome for outcome in reader if not isinstance(outcome, Skip)]
        assert len(reader.items) + reader.skipped == reader.rows == reader.total_rows
        return reader

    return run


@pytest.fixture(scope="session")
def xlsx():
    """Makes a workbook from each sheet's rows, given as a list or by their position."""

    def make(**sheets):
        file = io.BytesIO()
        options = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm"}
        with xlsxwriter.Workbook(file, options) as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for position, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    sheet.write_row(position, 0, row)
        return file.getvalue()

    return make
