"""Password rules and Argon2."""

import unicodedata
from functools import cache

from pwdlib import PasswordHash

from bothways.core.errors import ToolError

MIN_LENGTH = 8
MAX_LENGTH = 1024
_HASHER = PasswordHash.recommended()


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise ToolError(f"A password needs {MIN_LENGTH} to {MAX_LENGTH} characters.")
    return _HASHER.hash(_normal(password))


def check_password(password: str, stored: str | None) -> bool:
    """Takes as long for an account that does not exist, so that timing gives no names away."""
    decoy = _decoy()
    return len(password) <= MAX_LENGTH and _HASHER.verify(_normal(password), stored or decoy) and bool(stored)


@cache
def _decoy() -> str:
    return _HASHER.hash("no account has this hash")


def _normal(password: str) -> str:
    # Keyboards differ in whether they send an accented letter as one character or two.
    return unicodedata.normalize("NFKC", password)
