import { join } from "node:path";
import { chantoHome } from "../../platform/paths.ts";

/** Holds an empty file, named after its session, for each restore that has yet to end. */
export const unfinishedFolder = (): string => join(chantoHome(), "history", "restoring");

/** The state keys under which checkpoints live in a session's log. */
export const CHECKPOINT = "checkpoint";
export const STEP = "checkpoint-step";
export const REDO = "redo";
export const RESTORING = "restoring";
