// The main entry needs a helper from the bundler, which `--aot` leaves out of the executable's web page.
import MarkdownIt from "markdown-it/browser";
import { webLink } from "../format.ts";
import { Html } from "./markup.ts";

// Without the image rule, a picture is a link, which loads nothing until it is followed.
const parser = new MarkdownIt({ html: false, linkify: true, breaks: true }).disable("image");
// File names such as main.py and README.md are not hosts.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (href) => webLink(href) !== undefined;

parser.core.ruler.push("attributes", ({ tokens }) => {
  for (const token of tokens) {
    // The page's policy forbids inline styles.
    const alignment = token.attrGet("style");
    if (alignment) token.attrs = [["class", String(alignment).replace("text-align:", "align-")]];
    for (const link of token.children?.filter(({ type }) => type === "link_open") ?? []) {
      const href = webLink(String(link.attrGet("href"))) ?? "";
      link.attrs = Object.entries({ href, title: href, rel: "noopener noreferrer nofollow" });
    }
  }
});

/** Tags in the text stay text. */
export function markdownHtml(text: string): Html {
  return new Html(parser.render(text));
}
