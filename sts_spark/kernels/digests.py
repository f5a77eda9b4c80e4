"""Short names for content. Model folders store them, so the function must never change."""

import hashlib

_LENGTH = 12


def digest(content: str | bytes | memoryview) -> str:
    data = content.encode() if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:_LENGTH]
