"""The agent half: find a page's site tools, review each call, run it and keep a record."""
