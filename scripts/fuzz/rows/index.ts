import type { Row } from "../row.ts";
import { CHECK_ROWS } from "./checks.ts";
import { EDIT_ROWS } from "./edits.ts";
import { MODEL_ROWS } from "./models.ts";
import { SAFETY_ROWS } from "./safety.ts";
import { USER_ROWS } from "./users.ts";
import { VIEW_ROWS } from "./views.ts";

export const ROWS: Row[] = [...USER_ROWS, ...EDIT_ROWS, ...SAFETY_ROWS, ...MODEL_ROWS, ...CHECK_ROWS, ...VIEW_ROWS];
