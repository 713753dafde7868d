import csv
import io

from bothways import App, File, Reply

app = App("expenses")


@app.tool(read_only=True, max_file_bytes=20_000_000)
def sum_expenses(statement: File) -> Reply[float]:
    """Add up the `amount` column of a CSV file, and give the total as a file."""
    rows = csv.DictReader(io.StringIO(statement.read().decode("utf-8-sig")))
    total = sum(float(row["amount"]) for row in rows)
    return Reply(total, files=[File(f"total\n{total}\n", name="total.csv")])
