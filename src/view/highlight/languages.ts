import { cpp, ruby } from "./without-glsl.ts";

/** The grammars in the executable. Each loads when code in its language is first shown. */
export const GRAMMARS = {
  c: () => import("shiki/langs/c.mjs"),
  cpp,
  csharp: () => import("shiki/langs/csharp.mjs"),
  css: () => import("shiki/langs/css.mjs"),
  dart: () => import("shiki/langs/dart.mjs"),
  diff: () => import("shiki/langs/diff.mjs"),
  docker: () => import("shiki/langs/docker.mjs"),
  elixir: () => import("shiki/langs/elixir.mjs"),
  go: () => import("shiki/langs/go.mjs"),
  graphql: () => import("shiki/langs/graphql.mjs"),
  haskell: () => import("shiki/langs/haskell.mjs"),
  hcl: () => import("shiki/langs/hcl.mjs"),
  html: () => import("shiki/langs/html.mjs"),
  ini: () => import("shiki/langs/ini.mjs"),
  java: () => import("shiki/langs/java.mjs"),
  json: () => import("shiki/langs/json.mjs"),
  kotlin: () => import("shiki/langs/kotlin.mjs"),
  lua: () => import("shiki/langs/lua.mjs"),
  make: () => import("shiki/langs/make.mjs"),
  nix: () => import("shiki/langs/nix.mjs"),
  php: () => import("shiki/langs/php.mjs"),
  powershell: () => import("shiki/langs/powershell.mjs"),
  proto: () => import("shiki/langs/proto.mjs"),
  python: () => import("shiki/langs/python.mjs"),
  r: () => import("shiki/langs/r.mjs"),
  ruby,
  rust: () => import("shiki/langs/rust.mjs"),
  scala: () => import("shiki/langs/scala.mjs"),
  shellscript: () => import("shiki/langs/shellscript.mjs"),
  sql: () => import("shiki/langs/sql.mjs"),
  swift: () => import("shiki/langs/swift.mjs"),
  toml: () => import("shiki/langs/toml.mjs"),
  tsx: () => import("shiki/langs/tsx.mjs"),
  typescript: () => import("shiki/langs/typescript.mjs"),
  xml: () => import("shiki/langs/xml.mjs"),
  yaml: () => import("shiki/langs/yaml.mjs"),
  zig: () => import("shiki/langs/zig.mjs"),
};

export type Language = keyof typeof GRAMMARS;

/** JavaScript shares the TSX grammar, as each grammar is costly to compile. */
const ALIASES: Partial<Record<Language, string>> = {
  c: "h",
  cpp: "c++ cc cxx hpp",
  csharp: "c# cs",
  css: "scss less",
  diff: "patch",
  docker: "dockerfile",
  elixir: "ex exs",
  go: "golang",
  graphql: "gql",
  haskell: "hs",
  hcl: "terraform tf",
  html: "htm vue svelte",
  ini: "properties dotenv env",
  json: "jsonc json5 jsonl",
  kotlin: "kt kts",
  make: "makefile",
  powershell: "ps1 pwsh",
  proto: "protobuf",
  python: "py python3",
  ruby: "rb",
  rust: "rs",
  shellscript: "bash sh shell zsh",
  tsx: "javascript js jsx mjs cjs",
  typescript: "ts mts cts",
  xml: "svg",
  yaml: "yml",
};

const BY_NAME = new Map(
  (Object.keys(GRAMMARS) as Language[]).flatMap((language) =>
    [language, ...(ALIASES[language]?.split(" ") ?? [])].map((name) => [name, language] as const),
  ),
);

/** The grammar for a fence's tag or a file's extension. */
export function languageNamed(name: string): Language | undefined {
  return BY_NAME.get(name.toLowerCase());
}
