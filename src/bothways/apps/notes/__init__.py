"""A local-first Markdown editor in which the person and their agents comment on the same text."""

from bothways import SetupError

try:
    import pycrdt  # noqa: F401
except ModuleNotFoundError:
    raise SetupError.missing_extra("notes") from None

from . import reading, sync, writing  # noqa: F401  # importing them declares their tools
from .site import app

__all__ = ["app"]
