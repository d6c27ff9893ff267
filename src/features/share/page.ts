import type { Portable } from "../../protocol/portable.ts";
import { Html, html } from "../../view/html/markup.ts";
import TRANSCRIPT_CSS from "../../view/html/transcript.css" with { type: "text" };
import { transcriptHtml } from "../../view/html/transcript.ts";
import { embed } from "../import/embedded.ts";
import { factsOf } from "./facts.ts";
import PAGE_CSS from "./page.css" with { type: "text" };

const CSS = TRANSCRIPT_CSS + PAGE_CSS;
const THEMES = { auto: "Auto", light: "Light", dark: "Dark" };

/** One file that runs no script and may load nothing. */
export function sharePage(portable: Portable): string {
  const policy = `default-src 'none'; style-src 'sha256-${Bun.SHA256.hash(CSS, "base64")}'; base-uri 'none'; form-action 'none'`;
  const themes = Object.entries(THEMES).map(
    ([id, name]) =>
      html`<label><input type="radio" name="theme" id="${id}"${id === "auto" && html` checked`}>${name}</label>`,
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
<meta http-equiv="x-dns-prefetch-control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${portable.title}</title>
<style>${new Html(CSS)}</style>
</head>
<body>
<header>
<div class="bar">Chanto session<div class="themes" role="radiogroup" aria-label="Theme">${themes}</div></div>
<h1>${portable.title}</h1>
<dl class="facts">${factsOf(portable).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>
</header>
<main>
${transcriptHtml(portable.entries)}</main>
<footer>Recognized secrets are redacted. To continue this conversation, give this file to <code>chanto import-session</code>.</footer>
${new Html(embed(portable))}
</body>
</html>
`.source;
}
