import type * as z from "zod";
import type { Access, ToolCategory, ToolDisplay } from "../protocol/call.ts";
import type { InputBlock } from "../protocol/content.ts";
import type { JsonObject } from "../protocol/json.ts";
import type { Launch } from "../protocol/launch.ts";
import type { View } from "../protocol/view.ts";
import type { Agent } from "./agent.ts";
import type { Turn } from "./turn.ts";

export interface ToolContext {
  agent: Agent;
  turn: Turn;
  signal: AbortSignal;
  callId: string;
  /** The most text that a result may hold. The pipeline cuts the middle out of anything longer. */
  maxBytes: number;
  /** The user's own version of the preview's `amendable` text. */
  amended?: string;
  /** Shows the latest lines of output while the call runs. */
  progress(tail: string): void;
  /** Asks for access that only came to light while running, such as a redirect's target. Throws if refused. */
  authorize(access: Access[]): Promise<void>;
}

export interface ToolOutput {
  /** For the model. */
  content: string | InputBlock[];
  isError?: boolean;
  display?: ToolDisplay;
}

export interface Preview {
  view: View;
  amendable?: { path: string; text: string };
}

/** Any method may throw a `Failure`. The model reads it, so it should say what to do next. */
export interface Tool<Input = JsonObject> {
  name: string;
  aliases?: string[];
  description: string;
  category: ToolCategory;
  schema: z.ZodType<Input>;
  /** The JSON Schema to advertise, for a tool that was not defined in zod. */
  parameters?: JsonObject;
  /** Its input is taken as the model wrote it, with no slip of type mended. */
  exact?: boolean;
  /** When false, the tool can be called but is not advertised. */
  listed?(agent: Agent): boolean;
  /** The same call with the same result is waiting, not a loop. */
  polls?: boolean;
  /** Never runs beside another call, even though it changes nothing. */
  exclusive?: boolean;
  /** What the screen shows in parentheses after the name. */
  label(input: Input, agent: Agent): string;
  /** What the pattern in a rule such as `Task(Explore)` is matched against, where that is not the label. */
  subject?(input: Input): string;
  access(input: Input, agent: Agent): Access[] | Promise<Access[]>;
  /** What the user sees when asked to approve. It changes nothing, and throws if the call is bound to fail. */
  preview?(input: Input, agent: Agent): Promise<Preview>;
  /** When `signal` aborts, returns soon with whatever it has. */
  run(input: Input, context: ToolContext): Promise<ToolOutput>;
}

/** Infers the input type from the schema, then forgets it so that tools can share a list. */
export function defineTool<Input extends JsonObject>(tool: Tool<Input>): Tool {
  return tool;
}

export function namesOf({ name, aliases = [] }: Pick<Tool, "name" | "aliases">): string[] {
  return [name, ...aliases];
}

/** Whether `--tools` names it. Nothing where that flag was not given. */
export function isChosen(tool: Pick<Tool, "name" | "aliases">, { tools }: Launch): boolean | undefined {
  return tools && namesOf(tool).some((name) => tools.includes(name));
}
