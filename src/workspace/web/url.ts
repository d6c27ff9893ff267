import { Failure } from "../../protocol/problem.ts";

/** An http or https URL. One that is typed without a scheme is taken as https. */
export function webUrl(text: string, base?: URL): URL {
  const hasScheme = /^[a-z][a-z\d+.-]*:(?!\d+(\/|$))/i.test(text.trim());
  const url = URL.parse(base || hasScheme ? text : `https://${text.trim()}`, base?.href);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new Failure(`${base ? "The redirect to " : ""}${text} is not an http or https URL.`, {
    fix: base ? "Use another source." : "Give a full web address. For a local file, use Read.",
  });
}
