"""`bothways dev`: a local chat host, for an app that is being edited or for any MCP server."""
