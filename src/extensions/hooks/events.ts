export interface HookEvent {
  /** The input field that a matcher tests. Without one, every hook of the event runs. */
  subject?: string;
  /** A block refuses something or reaches the model. Otherwise it is only shown to the user. */
  blocks?: boolean;
  /** Plain output is context for the model. */
  plainContext?: boolean;
  /** Gets `CLAUDE_ENV_FILE`. */
  setsEnvironment?: boolean;
  timeoutSecs?: number;
}

/** For hooks that run while the user waits to leave or to have the floor back. */
export const PARTING_SECS = 1.5;

const TOOL = { subject: "tool_name", blocks: true };

export const HOOK_EVENTS: Readonly<Record<string, HookEvent>> = {
  PreToolUse: TOOL,
  PermissionRequest: TOOL,
  PostToolUse: TOOL,
  PostToolUseFailure: TOOL,
  PostToolBatch: { blocks: true },
  PermissionDenied: { subject: "tool_name" },
  UserPromptSubmit: { blocks: true, plainContext: true, timeoutSecs: 30 },
  UserPromptExpansion: { subject: "command_name", blocks: true, plainContext: true },
  PreSkillShellCommand: { subject: "skill_name", blocks: true },
  MessageDisplay: { timeoutSecs: 10 },
  Stop: { blocks: true },
  StopFailure: { subject: "error" },
  Interrupt: { timeoutSecs: PARTING_SECS },
  SubagentStart: { subject: "agent_type" },
  SubagentStop: { subject: "agent_type", blocks: true },
  TeammateIdle: { blocks: true },
  TaskCreated: { blocks: true },
  TaskCompleted: { blocks: true },
  Setup: { subject: "trigger", setsEnvironment: true },
  SessionStart: { subject: "source", plainContext: true, setsEnvironment: true },
  SessionEnd: { subject: "reason", timeoutSecs: PARTING_SECS },
  Notification: { subject: "notification_type" },
  PreCompact: { subject: "trigger", blocks: true },
  PostCompact: { subject: "trigger" },
  PreModelSwitch: { subject: "to_model", blocks: true },
  PostModelSwitch: { subject: "to_model" },
  ConfigChange: { subject: "source", blocks: true },
  Elicitation: { subject: "mcp_server_name", blocks: true },
  ElicitationResult: { subject: "mcp_server_name", blocks: true },
  WorktreeCreate: { blocks: true },
  WorktreeRemove: { blocks: true },
  InstructionsLoaded: { subject: "load_reason" },
  CwdChanged: { setsEnvironment: true },
  FileChanged: { subject: "file_path", setsEnvironment: true },
  DirectoryAdded: {},
};

/** The event's own spelling, whatever the letter case. */
export function eventNamed(name: string): string | undefined {
  return Object.keys(HOOK_EVENTS).find((known) => known.toLowerCase() === name.toLowerCase());
}
