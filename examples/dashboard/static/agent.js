// All the JavaScript that Bothways adds: two tools that live in the page, on the chart's own functions.
import { shown, showRange } from "./chart.js";

const day = { type: "string", format: "date", description: "A day of 2025, as YYYY-MM-DD." };
const CODES = { 400: "invalid_input", 422: "invalid_input", 401: "unauthenticated" };

bothways.registerSiteTool({
  name: "set_date_range",
  description: "Set the date range of the revenue chart that the person is looking at. Both days are included.",
  inputSchema: { type: "object", properties: { start: day, end: day }, required: ["start", "end"] },
  async execute({ start, end }) {
    await showRange(start, end).catch((error) => {
      throw new bothways.ToolError(CODES[error.status] ?? "unavailable", error.message);
    });
    const { days, ...summary } = shown;
    return summary;
  },
});

bothways.registerSiteTool({
  name: "read_chart",
  description: "Read the date range and the daily revenue behind the chart, as the person sees it now.",
  readOnly: true,
  execute() {
    if (!shown) throw new bothways.ToolError("unavailable", "The chart is empty. Call set_date_range.");
    return shown;
  },
});
