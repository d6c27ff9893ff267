import { plural, someOf } from "../../platform/text.ts";
import type { TextChange } from "../checkpoints/changes.ts";
import { isTestFile } from "../test-guard/test-files.ts";
import { code } from "./markdown.ts";

const PATHS_NAMED = 12;
const LONGEST_LINE = 1000;

const BY_PATH: Record<string, RegExp> = {
  Authentication:
    /(?:^|[/_.-])(?:o?auth(?!ors?(?:\b|_))|log_?in|sign_?in|passw|session|permission|credential|jwt|secret|crypto)/i,
  Migrations: /migrat|(?:^|\/)schema\.(?:prisma|rb)$|\.sql$/i,
  Dependencies:
    /(?:^|\/)(?:package(?:-lock)?\.json|pnpm-lock\.yaml|requirements[^/]*\.txt|pyproject\.toml|setup\.py|Cargo\.toml|go\.(?:mod|sum)|Gemfile|pom\.xml|build\.gradle(?:\.kts)?|composer\.json|[^/]+\.lockb?)$/,
  "CI and deployment":
    /(?:^|\/)(?:\.github\/workflows|\.circleci|\.ci|\.buildkite)\/|(?:^|\/)(?:\.gitlab-ci\.yml|Jenkinsfile|Dockerfile|azure-pipelines\.yml)$|\.tf$/,
};
const PUBLIC =
  /^(?:export |module\.exports|\s*pub (?:fn|struct|enum|trait)|\s*public |func (?:\(.*?\) )?[A-Z]|(?:async )?def [a-z]|class \w)/;
const RISKY =
  /\beval\(|\bexec(?:Sync)?\(|shell=True|\bos\.system\(|\bunsafe\b|innerHTML|dangerouslySet|pickle\.load|verify=False|InsecureSkipVerify|rejectUnauthorized: *false|\brm -rf|chmod 777|\bDROP TABLE\b|@ts-ignore|eslint-disable|# type: ignore/;

function linesOnlyIn(text = "", other = ""): string[] {
  const known = new Set(other.split(/\r?\n/));
  return text.split(/\r?\n/).filter((line) => line.length <= LONGEST_LINE && !known.has(line));
}

/** The report's part on what passing checks cannot vouch for. `more` adds headings of the caller's own. */
export function reviewSection(changes: readonly TextChange[], more: Record<string, string[]> = {}): string {
  if (changes.length === 0) return "### Changes\n\nNo file was changed.";
  const source = changes.filter(({ path }) => !isTestFile(path) && !path.endsWith(".md"));
  const paths = (among: readonly TextChange[], fits: (change: TextChange) => boolean): string[] =>
    among.filter(fits).map(({ path }) => path);
  const found: Record<string, string[]> = {
    ...Object.fromEntries(
      Object.entries(BY_PATH).map(([name, pattern]) => [name, paths(source, ({ path }) => pattern.test(path))]),
    ),
    "Public API changed or removed": paths(source, ({ before, after }) =>
      linesOnlyIn(before, after).some((line) => PUBLIC.test(line)),
    ),
    Deleted: paths(changes, ({ after }) => after === undefined),
    "Risky constructs": source.flatMap(({ path, before, after }) => {
      const constructs = new Set(linesOnlyIn(after, before).flatMap((line) => RISKY.exec(line)?.[0] ?? []));
      return constructs.size > 0 ? `${path}: ${[...constructs].join(" ")}` : [];
    }),
    ...more,
  };
  const items = Object.entries(found).flatMap(([name, all]) => (all.length > 0 ? `- ${name}: ${named(all)}` : []));
  return [
    "### Review by hand",
    `${plural(changes.length, "file")} changed: ${named(changes.map(({ path }) => path))}`,
    items.join("\n") || "None of them looks sensitive by its name or its changed lines.",
  ].join("\n\n");
}

function named(paths: string[]): string {
  return someOf(paths.slice(0, PATHS_NAMED).map(code), paths.length);
}
