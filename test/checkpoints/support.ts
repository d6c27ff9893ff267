import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join, relative } from "node:path";
import { call } from "../support/index.ts";

export const BYPASS = { overrides: { mode: "bypassPermissions" } };
export const bash = (command) => call("Bash", { command });

/** Has the model make these calls as one turn. */
export async function turn(app, session, ...steps) {
  app.server.script.push(...steps, "ok");
  const result = await session.submit(`turn ${app.server.requests.length}`);
  if (result.outcome !== "completed") throw new Error(JSON.stringify(result));
}

/** Runs a command and returns all that it showed. */
export async function say(session, command) {
  const seen = session.views.length;
  const { problem } = await session.submit(command);
  return [...session.views.slice(seen).map((view) => view.text ?? JSON.stringify(view)), problem?.message].join("\n");
}

/** Each file's mode and bytes, or its link target. */
export function treeOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((item) => !item.isDirectory())
    .map((item) => join(item.parentPath, item.name))
    .filter((path) => !path.includes("/.git/"));
  const describe = (path) => {
    const stat = lstatSync(path);
    return stat.isSymbolicLink()
      ? `-> ${readlinkSync(path)}`
      : `${(stat.mode & 0o777).toString(8)} ${readFileSync(path, "latin1")}`;
  };
  return Object.fromEntries(files.map((path) => [relative(folder, path), describe(path)]));
}
