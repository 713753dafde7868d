// The official TypeScript SDK 1.x client for tests/behaviour: one JSON line in, one out, for each call.
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const requestInit = { headers: { Authorization: `Bearer ${process.env.TOKEN}` } };
const client = new Client({ name: "behaviour", version: "1" });
await client.connect(new StreamableHTTPClientTransport(new URL(process.argv[2]), { requestInit }));
// Once it has the list, the client checks each result against the tool's output schema.
await client.listTools();

for await (const line of createInterface({ input: process.stdin })) {
  const result = await client.callTool(JSON.parse(line)).catch(({ message }) => ({ thrown: message }));
  console.log(JSON.stringify(result));
}
await client.close();
