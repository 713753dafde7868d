from pathlib import Path

from starlette.staticfiles import StaticFiles

from bothways import App

app = App("hours", public=True)


@app.tool(read_only=True)
def get_opening_hours() -> dict[str, str]:
    """Get the hours at which the shop is open."""
    return {"weekdays": "9:00-17:00"}


site = app.wrap(StaticFiles(directory=Path(__file__).parent / "public"))
