from bothways import ToolError
from bothways.apps.docs import GuideRequest


def checklist(request: GuideRequest) -> str:
    if not request.sources:
        raise ToolError("not_found", "The documentation does not cover this.")
    lines = []
    for done, source in enumerate(request.sources):
        request.progress(done, len(request.sources), f"Reading {source.heading}")
        lines.append(f"- [ ] Read [{source.heading}]({source.path})")
    return "\n".join(lines)
