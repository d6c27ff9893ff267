export { afterCalls, afterRun, approve, beforeCall, beforeRun } from "./call-events.ts";
export { enter, leave, milestone, reconfigure } from "./session-events.ts";
export { afterTurn, beforePrompt, beforeStop, presenter } from "./turn-events.ts";
