"""Let people and AI agents use the same web app."""

from bothways.app import App, Db
from bothways.auth import SiteLogin
from bothways.core.caller import Caller, User
from bothways.core.errors import SetupError, ToolError
from bothways.core.job import Job, JobStatus
from bothways.core.reply import Image, Reply

__all__ = ["App", "Caller", "Db", "Image", "Job", "JobStatus", "Reply", "SetupError", "SiteLogin", "ToolError", "User"]
