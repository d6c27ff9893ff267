import { chantoHome, isInside, portablePath } from "../platform/paths.ts";

function anyOf(patterns: string[]): RegExp {
  // Letter case is ignored because the file systems of macOS and Windows ignore it.
  return new RegExp(`/(?:${patterns.join("|")})$`, "i");
}

const AND_BELOW = "(?:/.*)?";

const SECRET = anyOf([
  String.raw`\.env[^/]*`,
  String.raw`\.dev\.vars[^/]*`,
  String.raw`[^/]+\.(?:pem|key|p12|pfx)`,
  "id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?",
  String.raw`\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|claude\.json)`,
  String.raw`\.(?:ssh|aws|gnupg|azure|kube|password-store)${AND_BELOW}`,
  String.raw`\.config/(?:gh|gcloud|github-copilot)${AND_BELOW}`,
  String.raw`\.docker/config\.json`,
  String.raw`\.(?:cargo|gem)/credentials[^/]*`,
  String.raw`\.claude/\.credentials\.json`,
  // An editor's lock file holds the token to its server.
  String.raw`ide/\d+\.lock`,
  String.raw`(?:\.codex|opencode|\.pi/agent)/auth\.json`,
  String.raw`\.gemini/oauth_creds\.json`,
  `Library/Keychains${AND_BELOW}`,
  `AppData/(?:Roaming|Local)/(?:GitHub CLI|gcloud|gnupg|github-copilot|Microsoft/(?:Credentials|Protect|Vault))${AND_BELOW}`,
  "Users/[^/]+/_netrc",
  "etc/g?shadow",
  `proc/[^/]+/(?:task/[^/]+/)?(?:environ|mem|cwd|root|fd)${AND_BELOW}`,
]);
const EXAMPLE = /\/\.(?:env|dev\.vars)[^/]*[._-](?:example|sample|template|dist|defaults)(?:\.[^/]*)?$/i;
/** In Chanto's home: logins, the server's token, and the config, which may hold keys. */
const OWN_SECRET =
  /^\/(?:config\.toml|(?:mcp|server)\.json|[^/]*(?:auth|credential|token|account|key)[^/]*(?:\/.*)?)$/i;

const PROTECTED = anyOf([
  String.raw`\.(?:git|husky|codex|agents/skills)${AND_BELOW}`,
  String.raw`\.agents`,
  // Agents work in these folders' worktrees.
  String.raw`\.chanto(?!/worktrees/[^/]+/|/runs/worktrees/[^/]+/[^/]+/)${AND_BELOW}`,
  String.raw`\.claude(?:/settings[^/]*|/(?:hooks|agents|commands|skills|plugins)${AND_BELOW})?`,
  String.raw`\.mcp\.json`,
  String.raw`\.vscode(?:/(?:settings|tasks)\.json)?`,
  String.raw`\.(?:gitconfig|bashrc|bash_profile|zshrc|zshenv|zprofile|profile)`,
  String.raw`Documents/(?:Windows)?PowerShell/[^/]*profile\.ps1`,
  `Start Menu/Programs/Startup${AND_BELOW}`,
]);

/** Whether a file is of a kind that holds keys, passwords or logins. */
export function isSecretFile(path: string, home = chantoHome()): boolean {
  const portable = portablePath(path);
  if (path === process.env.CHANTO_SERVER_TOKEN_FILE) return true;
  if (SECRET.test(portable)) return !EXAMPLE.test(portable);
  return isInside(home, path) && OWN_SECRET.test(portablePath(path.slice(home.length)));
}

/** Whether changing a file could make something run later, or change what the agent may do. */
export function isProtectedFile(path: string): boolean {
  return PROTECTED.test(portablePath(path));
}
