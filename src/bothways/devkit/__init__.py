"""The developer kit: new, dev, check and types."""
