"""Files as users pack them."""

import io
from zipfile import ZIP_DEFLATED, ZipFile


def zipped(members):
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()
