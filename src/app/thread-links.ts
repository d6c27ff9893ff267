import { join } from "node:path";
import * as z from "zod";
import { replaceFile } from "../config/write.ts";
import { textIn } from "../platform/disk.ts";
import { chantoHome } from "../platform/paths.ts";
import { jsonIn } from "../protocol/json.ts";
import type { ThreadLinks } from "../protocol/server.ts";

const stored = z.record(z.string(), z.string()).catch({});
const file = (): string => join(chantoHome(), "acp-threads.json");

export const threadLinks: ThreadLinks = {
  read: () => new Map(Object.entries(stored.parse(jsonIn(textIn(file()))))),
  write: (links) => replaceFile(file(), `${JSON.stringify(Object.fromEntries(links), null, 2)}\n`),
};
