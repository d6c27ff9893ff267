import type { Event } from "../protocol/event.ts";

/** Keeps what a viewer who joins now would miss: the reply so far, and the calls that have no result yet. */
export function stillUnderWay(earlier: Event[], event: Event): Event[] {
  switch (event.type) {
    case "text":
    case "reasoning": {
      const last = earlier.at(-1);
      return last?.type === event.type
        ? earlier.with(-1, { ...last, text: last.text + event.text })
        : [...earlier, event];
    }
    case "call-start":
      return [...earlier, event];
    case "step-start":
      return [event];
    case "entry": {
      const { entry } = event;
      if (entry.kind === "result")
        return earlier.filter((one) => one.type !== "call-start" || one.callId !== entry.callId);
      return entry.kind === "assistant" ? [] : earlier;
    }
    case "retry":
    case "turn-end":
      return [];
    default:
      return earlier;
  }
}
