"""Short ids, of 16 hexadecimal digits."""

import hashlib
import secrets


def new_id() -> str:
    return secrets.token_hex(8)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
