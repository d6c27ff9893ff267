import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { MACOS, WINDOWS } from "./system.ts";

export function claudeHome(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"));
}

export function codexHome(): string {
  return resolve(process.env.CODEX_HOME || join(homedir(), ".codex"));
}

/** Where other programs keep their settings. */
export function configHome(): string {
  return resolve(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"));
}

export function opencodeHome(): string {
  return join(configHome(), "opencode");
}

/** Where an administrator keeps Claude Code's policy, which binds Chanto too. */
export function managedFolder(): string {
  if (MACOS) return "/Library/Application Support/ClaudeCode";
  return WINDOWS ? "C:\\Program Files\\ClaudeCode" : "/etc/claude-code";
}
