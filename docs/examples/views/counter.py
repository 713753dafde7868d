from collections import Counter

from bothways import App, Caller

app = App("counter")
view = app.view("counter", "counter.html")
counts: Counter[str] = Counter()


@app.tool(read_only=True, view=view)
def get_count(caller: Caller) -> dict[str, int]:
    """Show the count."""
    return {"count": counts[caller.id]}


@app.tool(view=view)
def count_up(caller: Caller, by: int = 1) -> dict[str, int]:
    """Raise the count."""
    counts[caller.id] += by
    return get_count(caller)
