"""The side bar. A large site shows only the way to the current page, so a page's size stays bounded."""

from dataclasses import dataclass, field

from bothways.apps.docs.catalog import Branch, Catalog, Page

ALL_OPEN_UP_TO = 80  # pages
MAX_SIBLINGS = 60


@dataclass
class Entry:
    title: str
    route: str
    kind: str = "page"  # or "folder", or "more"
    current: bool = False
    children: "list[Entry]" = field(default_factory=list)


def entries(catalog: Catalog, current: Page | Branch | None) -> list[Entry]:
    home = Entry("Home", "/", current=current is (catalog.top.front or catalog.top))
    return [home, *_children(catalog.top, current, all_open=len(catalog.pages) <= ALL_OPEN_UP_TO)]


def _leads_to(child: Page | Branch, current: Page | Branch | None) -> bool:
    if isinstance(child, Branch):
        return current is not None and current.source.startswith(child.source)
    return child is current


def _children(branch: Branch, current: Page | Branch | None, *, all_open: bool) -> list[Entry]:
    shown = branch.children
    if len(shown) > MAX_SIBLINGS and not all_open:
        place = next((i for i, child in enumerate(shown) if _leads_to(child, current)), 0)
        start = place - place % MAX_SIBLINGS  # in fixed runs, so that the list holds still between neighbours
        shown = shown[start : start + MAX_SIBLINGS]
    found = []
    for child in shown:
        entry = Entry(child.title, child.route, current=child is current)
        if isinstance(child, Branch):
            entry.kind, entry.current = "folder", current is (child.front or child)
            if all_open or _leads_to(child, current):
                entry.children = _children(child, current, all_open=all_open)
        found.append(entry)
    if len(shown) < len(branch.children):
        found.append(Entry(f"All {len(branch.children):,} entries", branch.contents_route, "more"))
    return found
