import type { Config } from "../../config/config.ts";
import { oneLine } from "../../platform/text.ts";
import { textOf } from "../../protocol/content.ts";
import { type Entry, type State, typedText } from "../../protocol/entry.ts";
import { mapStrings } from "../../protocol/json.ts";
import type { Portable } from "../../protocol/portable.ts";
import { Failure } from "../../protocol/problem.ts";
import { type Log, previewOf, type SessionInfo } from "../../store/log.ts";
import type { Store } from "../../store/store.ts";
import { choiceNearby } from "../models/choice.ts";
import { Secrets } from "../secrets/secrets.ts";
import type { ClaudeSession } from "./claude/saved.ts";
import { toEntries } from "./entries.ts";
import { IMPORTED } from "./feature.ts";
import { readTranscript } from "./read.ts";

const TITLE_COLUMNS = 80;
const MAX_ENTRIES = 1_000_000;
/** The start of a tag like the one around Chanto's own notes, even with invisible characters in it or cut short. */
const NOTE_TAG = new RegExp(
  `[<＜](?=[\\s/\\p{Cf}]*${[..."chanto"].map((letter) => `(?:${letter}|$)`).join("\\p{Cf}*")})`,
  "giu",
);

/** Saves someone else's transcript as a new session of this project. */
export async function importFile(store: Store, config: Config, path: string): Promise<Log> {
  const portable = await readTranscript(path, (warning) => store.warn(warning));
  // This user did not type these prompts, so they must not count as consent.
  const entries = portable.entries.map((entry) =>
    entry.kind === "user" ? { ...entry, shown: undefined, automatic: true } : entry,
  );
  const choice = portable.model === undefined ? undefined : choiceNearby(portable.model, config);
  if (portable.model && !choice)
    store.warn(`Its model, ${oneLine(portable.model, TITLE_COLUMNS)}, is not on your provider. It continues on yours.`);
  return save(store, config, { ...portable, entries }, config, choice ? [choice] : []);
}

/** Takes over one of the user's Claude Code conversations under its own id, or a copy of it under another. */
export async function importClaude(store: Store, config: Config, saved: ClaudeSession, id = saved.id): Promise<Log> {
  const portable = await readTranscript(saved.file, (warning) => store.warn(warning));
  return save(store, config, portable, { id, root: saved.root, cwd: saved.cwd }, []);
}

function save(
  store: Store,
  config: Config,
  portable: Portable,
  { id, root, cwd }: Pick<SessionInfo, "root" | "cwd"> & { id?: string },
  states: State[],
): Log {
  const prompt = portable.entries.find((entry) => entry.kind === "user");
  if (!prompt) throw new Failure("That transcript has no prompt, so there is nothing to continue.");
  if (portable.entries.length > MAX_ENTRIES) throw new Failure("That transcript has over a million entries.");

  const known = config.settings.secrets.redact ? new Secrets({ config }) : undefined;
  known?.scanProject();
  const clean = (text: string): string => (known?.redactIn(text, cwd) ?? text).toWellFormed().replace(NOTE_TAG, "‹");
  const messages = toEntries(mapStrings(portable.entries, clean));
  // Stamped last: whatever is no newer than the mark was imported.
  const marks = [{ kind: "state", key: IMPORTED, value: true } as const, ...states].map(
    (state): Entry => ({ ...state, id: crypto.randomUUID(), time: Date.now() }),
  );
  const entries = [...marks, ...messages];
  const title = oneLine(clean(portable.title || typedText(prompt)), TITLE_COLUMNS);
  const log = store.create({ id, root, cwd, title });
  log.extend(entries);
  log.adoptRequests(portable.requests);
  const lastPrompt = entries.findLast((entry) => entry.kind === "user");
  const lastAnswer = entries.findLast((entry) => entry.kind === "assistant");
  log.describe({
    lastPrompt: lastPrompt && previewOf(typedText(lastPrompt)),
    lastAnswer: lastAnswer && previewOf(textOf(lastAnswer.content)),
  });
  return log;
}
