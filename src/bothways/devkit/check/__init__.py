"""`bothways check`: why ChatGPT, Claude or Chrome would refuse or mishandle an app. It calls no tool."""

from bothways.devkit.check.report import Finding, Report
from bothways.devkit.check.target import CheckOptions, check_app, check_url

__all__ = ["CheckOptions", "Finding", "Report", "check_app", "check_url"]
