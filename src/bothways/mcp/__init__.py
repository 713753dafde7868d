"""The MCP surface and widget resources, on the official SDK."""
