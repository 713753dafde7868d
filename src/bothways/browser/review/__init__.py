"""Deciding whether a call may run."""
