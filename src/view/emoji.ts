const SHORTCODE = /(`+)[^`]*\1|(?<![\w:/]):([\w+-]+):(?![\w/])/g;

/** Turns shortcodes into emoji, except in commands, backticks and the `verbatim` parts. */
export async function withEmoji(draft: string, verbatim: readonly string[]): Promise<string> {
  if (/^[/!#&]/.test(draft) || !draft.matchAll(SHORTCODE).some(([, , name]) => name)) return draft;
  const { nameToEmoji } = await import("gemoji");
  const pasted = (at: number): boolean =>
    verbatim.some((text) => {
      const start = draft.lastIndexOf(text, at);
      return start >= 0 && at < start + text.length;
    });
  return draft.replace(SHORTCODE, (whole, _ticks, name: string | undefined, at: number) =>
    name && Object.hasOwn(nameToEmoji, name) && !pasted(at) ? (nameToEmoji[name] ?? whole) : whole,
  );
}
