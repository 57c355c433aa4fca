"""Names a download."""

import re
from urllib.parse import quote


def content_disposition(file_name: str) -> str:
    """The header's value (RFC 6266): the name in UTF-8, after an ASCII one for older clients."""
    name = re.sub(r'[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]', "_", file_name)
    plain = re.sub(r"[^A-Za-z0-9._-]+", "_", name)
    return f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
