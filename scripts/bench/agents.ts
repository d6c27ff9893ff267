import { realpathSync } from "node:fs";
import { join } from "node:path";
import type { ModelServer } from "../../test/support/model-server.ts";
import type { Environment, Files } from "../../test/support/scratch.ts";
import type { Call, WireName } from "../../test/support/script.ts";
import { EXECUTABLE } from "../build.ts";

/** How to drive one coding agent. */
export interface Agent {
  name: string;
  wire: WireName;
  /** Its executable, given the PATH to search. */
  locate(path: string): string | null;
  /** Points it at the server, with every call allowed and the projects trusted. */
  setUp(server: ModelServer, projects: string[]): { homeFiles: Files; env?: Environment };
  /** Arguments: these start the TUI, and the others come before a prompt. */
  interactive: string[];
  headless: string[];
  resume: string[];
  shell(command: string): Call;
  read(path: string): Call;
}

const WINDOW = 1_000_000;

const claudeTools: Pick<Agent, "shell" | "read"> = {
  shell: (command) => ({ name: "Bash", input: { command } }),
  read: (file_path) => ({ name: "Read", input: { file_path } }),
};

/** For agents that take `-p` and `-c` as Claude Code does. */
function withFlags(...flags: string[]): Pick<Agent, "interactive" | "headless" | "resume"> {
  return { interactive: flags, headless: [...flags, "-p"], resume: [...flags, "-c", "-p"] };
}

export const chanto: Agent = {
  name: "chanto",
  wire: "chat",
  locate: () => EXECUTABLE,
  setUp: ({ provider, baseUrl, model }) => ({
    homeFiles: {
      ".chanto/config.toml": `provider = "${provider}"\nbase_url = "${baseUrl}"\nmodel = "${model}"\nmax_turns = 1000\n`,
    },
  }),
  ...withFlags("--dangerously-skip-permissions"),
  ...claudeTools,
};

const claude: Agent = {
  name: "claude",
  wire: "messages",
  locate: (PATH) => Bun.which("claude", { PATH }),
  setUp: ({ baseUrl }, projects) => ({
    homeFiles: {
      ".claude.json": JSON.stringify({
        hasCompletedOnboarding: true,
        projects: Object.fromEntries(projects.map((project) => [project, { hasTrustDialogAccepted: true }])),
      }),
      ".claude/settings.json": JSON.stringify({ skipDangerousModePermissionPrompt: true }),
    },
    env: {
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_AUTH_TOKEN: "unused",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      IS_SANDBOX: "1",
    },
  }),
  ...withFlags("--dangerously-skip-permissions"),
  ...claudeTools,
};

const codex: Agent = {
  name: "codex",
  wire: "responses",
  locate(PATH) {
    const found = Bun.which("codex", { PATH });
    const launcher = found && realpathSync(found);
    if (!launcher?.endsWith(".js")) return launcher;
    // npm's Node launcher would add Node's start-up to Codex's.
    const platform = Bun.resolveSync(`@openai/codex-linux-${process.arch}/package.json`, join(launcher, ".."));
    const [native] = new Bun.Glob("vendor/*/*/codex").scanSync({ cwd: join(platform, ".."), absolute: true });
    return native ?? null;
  },
  setUp: ({ baseUrl, model }, projects) => ({
    homeFiles: {
      ".codex/config.toml": [
        `model = "${model}"\nmodel_provider = "bench"\nmodel_context_window = ${WINDOW}`,
        `approval_policy = "never"\nsandbox_mode = "danger-full-access"\ncheck_for_update_on_startup = false`,
        // With no network, these two hold up every exit for five seconds.
        "[features]\nplugins = false\n[analytics]\nenabled = false",
        `[model_providers.bench]\nname = "bench"\nbase_url = "${baseUrl}"\nwire_api = "responses"`,
        ...projects.map((project) => `[projects."${project}"]\ntrust_level = "trusted"`),
      ].join("\n"),
    },
  }),
  interactive: [],
  headless: ["exec"],
  resume: ["exec", "resume", "--last"],
  shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
  read: (path) => codex.shell(`cat ${path}`),
};

const opencode: Agent = {
  name: "opencode",
  wire: "chat",
  locate: (PATH) => Bun.which("opencode", { PATH }),
  setUp: ({ baseUrl, model }) => ({
    homeFiles: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: `bench/${model}`,
        permission: "allow",
        provider: {
          bench: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: baseUrl, apiKey: "unused" },
            models: { [model]: { limit: { context: WINDOW, output: 32_000 } } },
          },
        },
      }),
    },
    env: { OPENCODE_DISABLE_MODELS_FETCH: "1" },
  }),
  interactive: [],
  headless: ["run"],
  resume: ["run", "--continue"],
  shell: (command) => ({ name: "bash", input: { command, description: "Write a file" } }),
  read: (filePath) => ({ name: "read", input: { filePath } }),
};

const pi: Agent = {
  name: "pi",
  wire: "chat",
  locate: (PATH) => Bun.which("pi", { PATH }),
  setUp: ({ baseUrl, model }) => ({
    homeFiles: {
      ".pi/agent/models.json": JSON.stringify({
        providers: {
          bench: {
            baseUrl,
            api: "openai-completions",
            apiKey: "unused",
            models: [{ id: model, contextWindow: WINDOW }],
          },
        },
      }),
    },
    env: { PI_OFFLINE: "1" },
  }),
  ...withFlags("--provider", "bench", "--model", "scripted"),
  shell: (command) => ({ name: "bash", input: { command } }),
  read: (path) => ({ name: "read", input: { path } }),
};

export const AGENTS: readonly Agent[] = [chanto, claude, codex, opencode, pi];
