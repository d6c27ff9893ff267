import { estimateTokens, tokensInBytes } from "../platform/text.ts";
import type { ReplyBlock } from "../protocol/content.ts";
import { promptTokens, type Usage } from "../protocol/usage.ts";

/** No tokenizer gets this far below the estimate; a server that reports less has dropped text. */
const CUT_PROMPT_SHARE = 0.4;
const MIN_CUT_PROMPT_TOKENS = 512;

/** The server's counts, or an estimate where it gave none. */
export function usageOf(reported: Usage | undefined, sentBytes: number, content: ReplyBlock[]): Usage {
  if (reported && promptTokens(reported) > 0) return reported;
  const output = estimateTokens(JSON.stringify(content));
  return { input: tokensInBytes(sentBytes), output, cacheRead: 0, cacheWrite: 0, estimated: true };
}

/** For a reply that was cut short. A server that counts the prompt at the start has yet to count the output. */
export function usageSoFar(reported: Usage | undefined, sentBytes: number, content: ReplyBlock[]): Usage {
  const usage = usageOf(reported, sentBytes, content);
  return { ...usage, output: Math.max(usage.output, estimateTokens(JSON.stringify(content))), estimated: true };
}

/** Whether the server counted far less of the prompt than it was sent. */
export function promptWasCut(usage: Usage, sentBytes: number): boolean {
  const read = promptTokens(usage);
  return read >= MIN_CUT_PROMPT_TOKENS && read < tokensInBytes(sentBytes) * CUT_PROMPT_SHARE;
}
