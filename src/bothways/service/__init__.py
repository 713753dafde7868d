"""An app as a running server: its parts put together, routed to, started and stopped."""
