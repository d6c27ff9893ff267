import type { SyntaxNode, Word } from "unbash";
import type { Analysis, Arg, SimpleCommand, Use } from "./analysis.ts";
import type { Scope } from "./scope.ts";

/** What the walk of a script offers to the study of its parts. */
export interface Host {
  readonly analysis: Analysis;
  /** Whether files may be looked at. */
  readonly onDisk: boolean;
  /** Takes note of the commands and variables in a piece of syntax. */
  visit(node: SyntaxNode, scope: Scope): void;
  /** The same, for source that is not parsed yet. */
  script(source: string, scope: Scope): void;
  expand(word: Word, scope: Scope): Arg[];
  use(use: Use, scope: Scope, command?: SimpleCommand): void;
  doubt(reason: string, opaque: boolean): void;
  /** Doubts something that evaluates text as a number or a name. */
  evaluates(what: string): void;
  /** Throws once the walk has taken too many steps. */
  spend(steps: number): void;
}
