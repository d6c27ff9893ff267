import { isInside } from "../../platform/paths.ts";
import { realPath } from "../paths.ts";
import type { Analysis, SimpleCommand } from "./analysis.ts";

const SCRIPTS = "(?:test|build|lint|check|typecheck|format|fmt)";
/** Builds, tests, checks and small local steps. */
const ROUTINE = new RegExp(
  `^(?:${[
    `(?:npm|pnpm|yarn|bun) (?:test|run ${SCRIPTS})`,
    `make(?: ${SCRIPTS})?(?=$)`,
    "cargo (?:build|check|test|clippy|fmt)",
    "go (?:build|test|vet|fmt)",
    "(?:python3? -m )?(?:pytest|unittest|mypy|ruff (?:check|format)|black)",
    "tsc|eslint|prettier|jest|vitest run",
    "git (?:add|commit)",
    "mkdir|touch",
  ].join("|")})(?: |$)`,
);
const PLAIN_OPTION =
  /^(?:-[qvxsAkmap]|-vv|-am|--|-run|-race|-count=\d+|--(?:noEmit|release|all|workspace|lib|check|fix|write|coverage|quiet|verbose|tb=\w+))$/;
/** A name or path that stays below the current folder. */
const PLAIN_OPERAND = /^(?!.*(?:^|\/)\.\.(?:\/|$))[\w.][\w./-]*(?:::\w+)*$/;

/** What commands of one kind have in common, such as "git push". */
export function shapeOf({ name, args }: SimpleCommand): string {
  const first = args[0]?.value ?? "";
  return /^[a-z]+$/.test(first) ? `${name} ${first}` : name;
}

/** Whether a script does nothing but routine work inside the workspace. It never finds a script harmful. */
export function isRoutine({ commands, files, doubts }: Analysis, workspace: readonly string[]): boolean {
  const inside = (path: string | undefined): boolean =>
    path !== undefined && workspace.some((folder) => isInside(folder, realPath(path, folder)));
  return (
    doubts.length === 0 &&
    files.every(({ path }) => inside(path)) &&
    commands.every(
      (command) => command.shadow || command.readOnly || (command.folders?.every(inside) && isPlain(command)),
    )
  );
}

function isPlain({ name, args, computed, altered }: SimpleCommand): boolean {
  const words = args.map(({ value }) => value);
  const isMessage = (index: number): boolean => name === "git" && /^-a?m$/.test(words[index - 1] ?? "");
  return (
    !computed &&
    !altered &&
    ROUTINE.test([name, ...words].join(" ")) &&
    words.every((word, index) => isMessage(index) || PLAIN_OPTION.test(word) || PLAIN_OPERAND.test(word))
  );
}
