// A server on version 1 of the TypeScript SDK, which predates the 2026 protocol. It prints its URL.
import { createServer } from "node:http";
import { createRequire } from "node:module";

const require = createRequire(new URL("../../web/", import.meta.url));
const { McpServer } = require("@modelcontextprotocol/sdk/server/mcp.js");
const { StreamableHTTPServerTransport } = require("@modelcontextprotocol/sdk/server/streamableHttp.js");

const uri = "ui://clock/view.html";
const http = createServer(async (request, response) => {
  if (request.url !== "/mcp") return response.writeHead(404).end();
  const server = new McpServer({ name: "clock", version: "1" });
  const tool = { title: "Time", description: "Tell the time.", _meta: { ui: { resourceUri: uri } } };
  server.registerTool("get_time", tool, () => process.exit(1));
  server.registerResource("view", uri, {}, () => ({
    contents: [{ uri, mimeType: "text/html", text: "<p>Noon</p>" }],
  }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}/mcp`));
