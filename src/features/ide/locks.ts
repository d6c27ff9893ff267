import { join } from "node:path";
import * as z from "zod";
import type { Runtime } from "../../agent/runtime.ts";
import { namesIn, realPathOf, textIn } from "../../platform/disk.ts";
import { claudeHome } from "../../platform/homes.ts";
import { isInside } from "../../platform/paths.ts";
import { oneLine } from "../../platform/text.ts";
import { jsonIn } from "../../protocol/json.ts";
import { secrets } from "../secrets/secrets.ts";

/** An editor that has announced itself with a lock file. */
export interface Lock {
  name: string;
  port: number;
  token?: string;
  folders: string[];
  /** Chanto runs in this editor's terminal. */
  ownsTerminal: boolean;
  /** The length of its innermost folder that holds the project; 0 if none does. */
  nearness: number;
}

const NAME_COLUMNS = 30;

const lockFile = z.object({
  pid: z.int().positive(),
  ideName: z.string().default(""),
  workspaceFolders: z.array(z.string()).default([]),
  transport: z.literal("ws"),
  // It goes into a header, and an error about a bad header would quote it.
  authToken: z
    .string()
    .regex(/^[!-~]*$/)
    .optional(),
});

export function lockFolder(): string {
  return join(claudeHome(), "ide");
}

/** The running editors, the likeliest first. */
export function findEditors(runtime: Runtime): Lock[] {
  const cwd = realPathOf(runtime.config.cwd) ?? runtime.config.cwd;
  const locks = namesIn(lockFolder()).flatMap((file): Lock[] => {
    const port = Number(/^(\d+)\.lock$/.exec(file)?.[1]);
    const lock = port > 0 && port < 2 ** 16 && lockFile.safeParse(jsonIn(textIn(join(lockFolder(), file)).trim())).data;
    if (!lock || !isOurs(lock.pid)) return [];
    const { ideName, authToken: token, workspaceFolders: folders } = lock;
    if (token) runtime.use(secrets).redactor.learn("IDE_TOKEN", token);
    const holding = folders.flatMap((folder) => realPathOf(folder) ?? []).filter((folder) => isInside(folder, cwd));
    return [
      {
        name: oneLine(ideName, NAME_COLUMNS) || "Editor",
        port,
        token,
        folders,
        ownsTerminal: port === Number(process.env.CLAUDE_CODE_SSE_PORT),
        nearness: Math.max(0, ...holding.map(({ length }) => length)),
      },
    ];
  });
  return locks.sort((a, b) => +b.ownsTerminal - +a.ownsTerminal || b.nearness - a.nearness || a.port - b.port);
}

/** The editor to take without asking, if one stands out. */
export function obviousEditor([first, second]: Lock[]): Lock | undefined {
  return first && (first.ownsTerminal || first.nearness > (second?.nearness ?? 0)) ? first : undefined;
}

/** Another user's process with this id means that the editor is gone, and its id was used again. */
function isOurs(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
