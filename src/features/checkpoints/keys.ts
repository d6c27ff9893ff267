/** The state keys under which checkpoints live in a session's log. */
export const CHECKPOINT = "checkpoint";
export const STEP = "checkpoint-step";
export const REDO = "redo";
export const RESTORING = "restoring";
