from bothways import App, Caller

app = App("shopping")
lists: dict[str, list[str]] = {}

@app.tool(read_only=True)
def list_items(caller: Caller) -> list[str]:
    """Show the shopping list."""
    return lists.get(caller.id, [])

@app.tool
def add_item(caller: Caller, name: str) -> list[str]:
    """Add one item to the shopping list."""
    lists.setdefault(caller.id, []).append(name)
    return lists[caller.id]
