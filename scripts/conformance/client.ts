import { App } from "../../test/support/app.ts";
import { calls } from "../../test/support/script.ts";

/** Does what a user would with one scenario's server: adds it, logs in when asked, and has each of its tools called. */
const url = process.argv.at(-1);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? "";
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const MOST_LOGINS = 2;

const oauth = {
  client_id: given.client_id,
  client_secret: given.client_secret,
  private_key: given.private_key_pem,
  algorithm: given.signing_algorithm,
  grant: scenario.includes("client-credentials") ? "client_credentials" : undefined,
  client_metadata_url: scenario.includes("cimd") ? "https://conformance-test.local/client-metadata.json" : undefined,
  identity_provider: given.idp_issuer && {
    token_url: given.idp_token_endpoint,
    client_id: given.idp_client_id,
    id_token: given.idp_id_token,
  },
};
const accept = { hookSpecificOutput: { hookEventName: "Elicitation", action: "accept", content: {} } };

await using app = new App({
  config: `tool_search = "false"\n[[hooks.Elicitation]]\ncommand = """echo '${JSON.stringify(accept)}'"""`,
  files: { browser: '#!/bin/sh\nexec curl -sL -o /dev/null "$1"' },
  otherwise({ tools, results }) {
    const own = tools.filter((name) => name.startsWith("mcp__"));
    if (own.length === 0 || results.length > 0) return "Done";
    return calls(...own.map((name): [string, object] => [name, name.endsWith("add_numbers") ? { a: 2, b: 3 } : {}]));
  },
});
app.env.BROWSER = app.path("browser");

async function chanto(...args: string[]): Promise<{ code: number; stderr: string }> {
  const finished = await app.run(args);
  console.error(`chanto ${args[0]} ${args[1]}: ${finished.stdout}${finished.stderr}`);
  return finished;
}

await chanto("mcp", "add-json", "it", JSON.stringify({ url, oauth }));
for (let logins = 0; ; logins++) {
  const { stderr } = await chanto("-p", "Call each tool", "--allowedTools", "mcp__it");
  if (!stderr.includes("needs a login") || logins === MOST_LOGINS) break;
  if ((await chanto("mcp", "login", "it")).code !== 0) break;
}
