import { mkdirSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { chantoHome, resolvePath } from "../../platform/paths.ts";
import { spareHome } from "../../platform/working-folder.ts";

export const SKILL_HOMES = [".chanto", ".claude", ".codex", ".agents"];

/** Files in a project that make an agent, an editor or git run something later, outside the sandbox. */
export const PROJECT_SETTINGS = [...SKILL_HOMES, ".mcp.json", ".husky", ".vscode/settings.json", ".vscode/tasks.json"];

/** The same in the home folder, for when that is writable. */
const HOME_SETTINGS = [
  ...["~/.bashrc", "~/.bash_profile", "~/.bash_login", "~/.profile", "~/.zshrc", "~/.zshenv", "~/.zprofile"],
  ...["~/.gitconfig", "~/.config/git", "~/.config/fish", "~/.config/systemd", "~/.config/autostart"],
  ...["~/.ssh", "~/Library/LaunchAgents"],
];

const CREDENTIALS = [
  ...["~/.ssh", "~/.gnupg", "~/.netrc", "~/.git-credentials", "~/.config/git/credentials", "~/.cache/git/credential"],
  ...["~/.aws", "~/.azure", "~/.config/gcloud", "~/.kube", "~/.docker", "~/.config/containers/auth.json"],
  ...["~/.config/gh", "~/.config/glab-cli", "~/.config/op", "~/.vault-token", "~/.terraform.d/credentials.tfrc.json"],
  ...["~/.pypirc", "~/.cargo/credentials", "~/.cargo/credentials.toml", "~/.gem/credentials", "~/.pgpass"],
  ...["~/.password-store", "~/.local/share/keyrings", "~/Library/Keychains", "~/.cache/huggingface/token"],
  ...["~/.mozilla", "~/.config/google-chrome", "~/.config/chromium", "~/Library/Application Support/Google/Chrome"],
  ...["~/.claude.json", "~/.gemini", "~/.pi/agent/auth.json", "~/.local/share/opencode", "~/.config/github-copilot"],
  ...["/etc/shadow", "/etc/gshadow"],
];

/** Sockets whose owners would run anything for a caller. */
const SERVICES = [
  ...["/run/docker.sock", "/var/run/docker.sock", "/run/docker", "/run/containerd", "/run/podman", "/run/crio"],
  ...["/run/buildkit", "/run/libvirt", "/var/lib/lxd", "/var/snap/lxd", "/var/lib/incus", "/run/k3s"],
  ...["~/.colima", "~/.lima", "~/.orbstack/run", "~/.rd/docker.sock", "~/.local/share/containers/podman/machine"],
  ...["/run/dbus", "/run/systemd/private", "/run/snapd.socket", "/run/screen", "/run/WSL"],
];
const USER_SERVICES = [
  "bus",
  "systemd",
  "docker.sock",
  "docker",
  "podman",
  "containerd",
  "containers",
  "gnupg",
  "keyring",
];

/** The parts of an agent's home that hold scripts for commands to run, and no tokens or transcripts. */
const SHARED_PARTS = ["skills", "plugins", "commands", "shell"];

/** For each package manager: the variable that moves its cache, and where that is otherwise. */
const CACHES: [program: string, variable: string, fallback: string, below?: string][] = [
  ["npm", "npm_config_cache", "~/.npm"],
  ["npm", "", "%/node-gyp"],
  ["corepack", "COREPACK_HOME", "~/.cache/node/corepack"],
  ["yarn", "YARN_CACHE_FOLDER", "%/yarn"],
  ["yarn", "YARN_GLOBAL_FOLDER", "~/.yarn/berry"],
  ["pnpm", "", "%/pnpm"],
  ["pnpm", "PNPM_HOME", process.platform === "darwin" ? "~/Library/pnpm" : "~/.local/share/pnpm", "store"],
  ["bun", "BUN_INSTALL_CACHE_DIR", "~/.bun/install/cache"],
  ["deno", "DENO_DIR", "%/deno"],
  ["python3", "PIP_CACHE_DIR", "%/pip"],
  ["uv", "UV_CACHE_DIR", "~/.cache/uv"],
  ["poetry", "POETRY_CACHE_DIR", "%/pypoetry"],
  ["cargo", "CARGO_HOME", "~/.cargo", "registry"],
  ["cargo", "CARGO_HOME", "~/.cargo", "git"],
  ["go", "GOCACHE", "%/go-build"],
  ["go", "GOPATH", "~/go", "pkg"],
  ["go", "GOMODCACHE", "~/go/pkg"],
  ["mvn", "", "~/.m2/repository"],
  ...["caches", "wrapper", "daemon", "native", ".tmp"].map((below): [string, string, string, string] => [
    "gradle",
    "GRADLE_USER_HOME",
    "~/.gradle",
    below,
  ]),
  ["dotnet", "NUGET_PACKAGES", "~/.nuget/packages"],
  ["composer", "COMPOSER_CACHE_DIR", "%/composer"],
  ["ccache", "CCACHE_DIR", "%/ccache"],
];

export function home(): string {
  return process.env.HOME || homedir();
}

function expand(path: string): string {
  const caches = process.platform === "darwin" ? "~/Library/Caches" : process.env.XDG_CACHE_HOME || "~/.cache";
  return resolvePath("/", path.replace(/^%/, () => caches).replace(/^~/, home));
}

export function tempFolders(): string[] {
  return [tmpdir(), "/tmp", "/var/tmp"];
}

export function homeSettings(): string[] {
  return HOME_SETTINGS.map(expand);
}

/** Makes the cache folders of the package managers on the PATH, as a sandboxed one could not make its own. */
export function prepareCaches(env: Record<string, string | undefined>): string[] {
  return CACHES.map(([program, variable, fallback, below = ""]) => {
    const moved = env[variable];
    const path = join(moved && isAbsolute(moved) && !moved.includes(":") ? moved : expand(fallback), below);
    try {
      if (Bun.which(program, { PATH: env.PATH })) mkdirSync(path, { recursive: true });
    } catch {
      // The package manager will say so if it needs the folder.
    }
    return path;
  });
}

export function agentHomes(): { hidden: string[]; shared: string[] } {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME } = process.env;
  const hidden = [
    chantoHome(),
    spareHome(),
    ...["~/.claude", "~/.codex", CLAUDE_CONFIG_DIR, CODEX_HOME].flatMap((path) => (path ? [expand(path)] : [])),
  ];
  return { hidden, shared: hidden.flatMap((folder) => SHARED_PARTS.map((part) => join(folder, part))) };
}

export function hiddenPlaces(allowSshAgent: boolean): string[] {
  const { XDG_RUNTIME_DIR, SSH_AUTH_SOCK, DOCKER_HOST, CONTAINER_HOST, KUBECONFIG, GNUPGHOME, XAUTHORITY } =
    process.env;
  const runtime = XDG_RUNTIME_DIR || `/run/user/${process.getuid?.()}`;
  const named = [
    ...[DOCKER_HOST, CONTAINER_HOST].map((host) => host?.replace(/^unix:\/\//, "")),
    ...[KUBECONFIG, GNUPGHOME, XAUTHORITY, process.env.GOOGLE_APPLICATION_CREDENTIALS, process.env.VSCODE_IPC_HOOK_CLI],
    process.env.CHANTO_SERVER_TOKEN_FILE,
    allowSshAgent ? undefined : SSH_AUTH_SOCK,
  ];
  return [
    ...[...CREDENTIALS, ...SERVICES, "~/.Xauthority"].map(expand),
    ...USER_SERVICES.map((name) => join(runtime, name)),
    ...named.flatMap((path) => (path && isAbsolute(path) ? [path] : [])),
  ];
}

/** What ssh needs besides the agent. */
export function sshPlaces(): string[] {
  const { SSH_AUTH_SOCK } = process.env;
  return [expand("~/.ssh/known_hosts"), expand("~/.ssh/config"), ...(SSH_AUTH_SOCK ? [SSH_AUTH_SOCK] : [])];
}

/** A command gets a tmux and an X server of its own: it could type into the user's. */
export function privateFolders(): string[] {
  return [join(process.env.TMUX_TMPDIR || "/tmp", `tmux-${process.getuid?.()}`), "/tmp/.X11-unix"];
}
