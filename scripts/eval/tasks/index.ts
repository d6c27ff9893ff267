import type { Task } from "../task.ts";
import { CHANGES } from "./changes.ts";
import { FIXES } from "./fixes.ts";

export const TASKS: Task[] = [...FIXES, ...CHANGES];
