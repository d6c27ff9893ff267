/** Markup that is safe to put in a page. Anything else is escaped on its way in. */
export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function escaped(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;")
    .replaceAll("'", "&#39;");
}

// Pieces are added up, not joined: a join would copy the whole text at each level of nesting.
function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.reduce((source, item) => source + sourceOf(item), "");
  if (content === false || content === undefined) return "";
  return escaped(String(content));
}

export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((source, part, index) => source + part + sourceOf(values[index]), ""));
}
