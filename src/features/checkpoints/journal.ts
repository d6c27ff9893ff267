import type { Agent } from "../../agent/agent.ts";
import { typedText } from "../../protocol/entry.ts";
import { type PathChange, sameState } from "../../workspace/checkpoints/version.ts";
import { IMPORTED } from "../import/feature.ts";
import { CHECKPOINT, STEP } from "./keys.ts";

/** The whole project as it was when a prompt was sent. */
export interface Checkpoint {
  promptId: string;
  root: string;
  snapshot: string;
  /** The background commands that were running. */
  jobs?: string[];
}

/** What one call changed. It is logged before the call runs, and again with its outcome. */
export interface Step {
  id: string;
  root: string;
  startedAt: number;
  /** A file tool's changes, or a restore's. */
  files?: PathChange[];
  command?: {
    label: string;
    /** Snapshots. Without `before` the command went unrecorded; without `after`, its end did. */
    before?: string;
    after?: string;
    /** Absent if Chanto was killed during the command, so that `after` is from some later time. */
    durationMs?: number;
    /** Files that look new but were there before, ignored or outside the project. */
    older?: string[];
    /** Files that another session's tools changed meanwhile. */
    others?: string[];
    /** The first few paths, and how many there are, for lists. */
    sample?: string[];
    count?: number;
  };
  /** The background commands that were running when it ended. */
  jobs?: string[];
}

export interface PromptRecord {
  /** Counted from 1, oldest first. */
  number: number;
  id: string;
  text: string;
  time: number;
  /** It came with an imported transcript, so nothing is known of the files then. */
  imported?: boolean;
  checkpoint?: Checkpoint;
  steps: Step[];
}

/** The current branch's prompts, each with what the agent changed before the next. */
export function readJournal(agent: Agent): PromptRecord[] {
  const prompts: PromptRecord[] = [];
  const steps = new Map<string, Step>();
  let importedAt = -1;
  for (const entry of agent.log.all("user", "state")) {
    if (entry.kind === "user") {
      if (entry.midTurn) continue;
      const text = typedText(entry);
      prompts.push({
        number: prompts.length + 1,
        id: entry.id,
        text,
        time: entry.time,
        imported: entry.time <= importedAt,
        steps: [],
      });
    } else if (entry.key === IMPORTED) {
      importedAt = entry.time;
    } else if (entry.key === CHECKPOINT) {
      const checkpoint = entry.value as Checkpoint;
      const prompt = prompts.findLast(({ id }) => id === checkpoint.promptId);
      if (prompt) prompt.checkpoint = checkpoint;
    } else if (entry.key === STEP) {
      const step = entry.value as Step;
      const begun = steps.get(step.id);
      if (begun) Object.assign(begun, step);
      else {
        steps.set(step.id, step);
        prompts.at(-1)?.steps.push(step);
      }
    }
  }
  return prompts;
}

/** The files that steps changed, as far as the log names them, and how many there are in all. */
export function filesChanged(steps: Step[]): { paths: string[]; total: number } {
  const edited = steps.flatMap(({ files = [] }) => files.filter(({ before, after }) => !sameState(before, after)));
  const paths = [
    ...new Set([...edited.map(({ path }) => path), ...steps.flatMap(({ command }) => command?.sample ?? [])]),
  ];
  const unnamed = steps.reduce((sum, { command }) => sum + (command?.count ?? 0) - (command?.sample?.length ?? 0), 0);
  return { paths, total: paths.length + unnamed };
}
