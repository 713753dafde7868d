"""What an app's own tests import."""

from bothways.testing.client import Client
from bothways.testing.server import Server, serve

__all__ = ["Client", "Server", "serve"]
