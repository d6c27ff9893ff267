import { join } from "node:path";
import { chantoCommand } from "../../test/support/executable.ts";

/** Runs the MCP project's client scenarios against Chanto: all of them, or those whose names hold an argument. */
const SUITE = Bun.resolveSync("@modelcontextprotocol/conformance/dist/index.js", import.meta.dir);
const client = `${process.execPath} ${join(import.meta.dir, "client.ts")}`;
const words = process.argv.slice(2);

// Built once here, and not within the first scenario's time.
chantoCommand();

const listed = await Bun.$`${process.execPath} ${SUITE} list --client`.text();
const scenarios = [...listed.matchAll(/^ {2}- (\S+)/gm)]
  .map(([, name = ""]) => name)
  .filter((name) => words.length === 0 || words.some((word) => name.includes(word)));

let failed = 0;
for (const scenario of scenarios) {
  const run =
    await Bun.$`${process.execPath} ${SUITE} client --timeout 60000 --scenario ${scenario} --command ${client} 2>&1`
      .nothrow()
      .quiet();
  const report = Bun.stripANSI(run.text());
  console.log(`${run.exitCode === 0 ? "pass" : "FAIL"}  ${scenario}  ${/Passed: .*/.exec(report)?.[0] ?? ""}`);
  if (run.exitCode === 0) continue;
  failed++;
  console.log(
    report
      .split("\n")
      .filter((line) => !/ INFO |^$/.test(line))
      .join("\n"),
  );
}
console.log(`${scenarios.length - failed} of ${scenarios.length} scenarios pass.`);
process.exit(failed === 0 && scenarios.length > 0 ? 0 : 1);
