"""Short names for content. Model folders store them, so the function must never change."""

import hashlib


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[
        :12
    ]
