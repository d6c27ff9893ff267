import type { Random } from "../../test/support/random.ts";
import type { Mutation } from "./mutations.ts";

/** One parser. */
export interface Row {
  name: string;
  /** Inputs that it accepts. */
  seeds: string[];
  /** `mutateText` when absent. */
  mutate?: Mutation;
  /** Parses the input, and asserts what must hold for any input. Only a `Failure` counts as a refusal. */
  check(input: string, random: Random): unknown;
  /** It cuts long lines, so growth counts only if it goes on past that. */
  cuts?: boolean;
  /** Other errors that its callers turn into a message. */
  refusals?: (new (
    ...args: never[]
  ) => Error)[];
}

export const json = (...values: unknown[]): string[] => values.map((value) => JSON.stringify(value));
export const jsonLines = (...values: unknown[]): string => json(...values).join("\n");
