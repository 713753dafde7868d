from bothways import App, Caller

app = App("weather", public=True)  # was FastMCP("weather")


@app.tool(read_only=True)  # was @mcp.tool
async def to_fahrenheit(celsius: float, caller: Caller) -> float:  # was ctx: Context
    """Convert a temperature."""
    caller.progress(1, 1)
    return celsius * 9 / 5 + 32


@app.resource("weather://units")
def units() -> str:
    return "Celsius"


@app.prompt
def what_to_wear(city: str) -> str:
    return f"What should I wear in {city} today?"
