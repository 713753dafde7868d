"""The Python side of a chat host, shared by `open_widget` and `bothways dev`. Not public."""
