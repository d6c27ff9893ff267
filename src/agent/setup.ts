import type { ModelRequest } from "../protocol/model.ts";
import type { Setup } from "../protocol/usage.ts";

const toolDigests = new WeakMap<ModelRequest["tools"], number>();

export function setupOf({ system, tools, think, effort }: ModelRequest): Setup {
  return {
    system: Bun.hash.xxHash32(system),
    tools: toolDigests.getOrInsertComputed(tools, () => Bun.hash.xxHash32(JSON.stringify(tools))),
    think,
    effort,
  };
}
