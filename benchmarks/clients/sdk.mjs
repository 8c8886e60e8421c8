// From a few answers to files with the TypeScript SDK, on each transport and protocol revision.
import assert from "node:assert";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const { DRESSAGENT_URL, DRESSAGENT_TOKEN } = process.env;
const requestInit = { headers: { Authorization: `Bearer ${DRESSAGENT_TOKEN}` } };
const transports = {
  stdio: () => new StdioClientTransport({ command: "dressagent-server", env: process.env, stderr: "ignore" }),
  http: () => new StreamableHTTPClientTransport(new URL(DRESSAGENT_URL), { requestInit }),
};

for (const [name, transport] of Object.entries(transports)) {
  for (const mode of ["legacy", { pin: "2026-07-28" }]) {
    const client = new Client({ name: "check", version: "1" }, { versionNegotiation: { mode } });
    await client.connect(transport());
    const raw = (name, args) => client.callTool({ name, arguments: args });
    const call = async (name, args) => JSON.parse((await raw(name, args)).content[0].text);
    const { tools } = await client.listTools();
    const { fitting } = await call("Open", {});
    await call("PlanLayers", { fitting, garments: [{ name: "skirt", kind: "skirt" }] });
    await call("Answer", { fitting });
    assert.equal((await raw("Render", { fitting })).content[1].mimeType, "image/jpeg");
    assert((await raw("Render", { fitting, unknown: 1 })).isError);
    const { resources } = await call("Export", { fitting, quality: "preview" });
    assert((await client.readResource({ uri: `${resources}outfit.glb` })).contents[0].blob.startsWith("Z2xURg"));
    console.log(name, client.getNegotiatedProtocolVersion(), `${tools.length} tools: passed`);
    await client.close();
  }
}
