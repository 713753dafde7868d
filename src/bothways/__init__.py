from bothways.core.errors import SetupError, ToolError

__all__ = ["SetupError", "ToolError"]
