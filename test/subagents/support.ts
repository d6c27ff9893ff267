export const task = (prompt, more = {}) => ["Task", { description: prompt, prompt, ...more }];

/** Plays a script for each conversation, chosen by the first of these words that its first prompt ends in. */
export function scripts(byPrompt) {
  return (request) => {
    const opening = request.messages
      .slice(0, request.messages.findIndex(({ role }) => role === "assistant") >>> 0)
      .at(-1).text;
    const key = Object.keys(byPrompt).find((one) => opening.endsWith(one));
    return byPrompt[key]?.shift() ?? "done";
  };
}
