import { isWorthHiding, looksRandom } from "./values.ts";

/** A stretch of text that is a secret. */
export interface Span {
  start: number;
  end: number;
  name: string;
}

/**
 * A pattern either fails within a bounded distance or matches and is stepped over, which keeps every search linear.
 * Its first group, or else the whole match, is the secret, provided that `holds` agrees.
 */
interface Shape {
  name: string;
  /** Text that every match holds. Looking for it first is far quicker than running the pattern. */
  clue: string;
  pattern: RegExp;
  holds?(secret: string): boolean;
}

const SHAPES: Shape[] = [
  { name: "API_KEY", clue: "sk-", pattern: /(?:\b|\\[nt]|%\w\w)(sk-[\w-]{20,})/g, holds: looksRandom },
  { name: "GITHUB_TOKEN", clue: "gh", pattern: /gh[pousr]_[A-Za-z0-9]{30,}/g },
  { name: "GITHUB_TOKEN", clue: "github_pat_", pattern: /github_pat_\w{30,}/g },
  { name: "GITLAB_TOKEN", clue: "glpat-", pattern: /glpat-[\w-]{20,}/g },
  { name: "SLACK_TOKEN", clue: "xox", pattern: /xox[abeprs]-\d[\w-]{15,}/g },
  { name: "SLACK_WEBHOOK", clue: "hooks.slack.com", pattern: /hooks\.slack\.com\/services\/([\w/]{24,})/g },
  { name: "AWS_ACCESS_KEY_ID", clue: "IA", pattern: /\bA[KS]IA[0-9A-Z]{16}\b/g },
  { name: "GOOGLE_API_KEY", clue: "AIza", pattern: /AIza[\w-]{35,}/g },
  { name: "GOOGLE_TOKEN", clue: "ya29.", pattern: /ya29\.[\w.-]{30,}/g },
  { name: "STRIPE_KEY", clue: "k_", pattern: /[sr]k_(?:live|test)_[A-Za-z0-9]{20,}/g },
  { name: "STRIPE_KEY", clue: "whsec_", pattern: /whsec_[A-Za-z0-9+/]{24,}/g },
  { name: "GROQ_API_KEY", clue: "gsk_", pattern: /gsk_[A-Za-z0-9]{40,}/g },
  { name: "XAI_API_KEY", clue: "xai-", pattern: /xai-[A-Za-z0-9]{40,}/g },
  { name: "HF_TOKEN", clue: "hf_", pattern: /hf_[A-Za-z0-9]{34,}/g },
  { name: "NPM_TOKEN", clue: "npm_", pattern: /npm_[A-Za-z0-9]{36,}/g },
  { name: "PYPI_TOKEN", clue: "pypi-", pattern: /pypi-AgE[\w-]{50,}/g },
  { name: "SENDGRID_KEY", clue: "SG.", pattern: /SG\.[\w-]{22}\.[\w-]{43}/g },
  {
    name: "JWT",
    clue: "eyJ",
    pattern: /eyJ[\w-]*(?:\.[\w-]+){0,2}/g,
    holds: (token) => /^[^.]{10,}\.eyJ[^.]+\./.test(token),
  },
  { name: "BEARER_TOKEN", clue: "earer ", pattern: /[Bb]earer {1,3}([\w.~+/-]{16,}=*)/g, holds: looksRandom },
  { name: "BASIC_AUTH", clue: "Basic ", pattern: /uthorization["']?: ["']?Basic ([A-Za-z0-9+/]{12,}=*)/g },
  {
    name: "URL_PASSWORD",
    clue: "://",
    pattern: /:\/\/[^\s:/@"'`]{0,256}:([^\s/"'`]{1,1024})(?=@[\w[])/g,
    holds: (password) => !/^[$%{<*[#]/.test(password) && (isWorthHiding(password) || /[a-z]\d|\d[a-z]/i.test(password)),
  },
];

const KEY_PART = /-----(BEGIN|END) [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----|[A-Za-z0-9+/]{40,}=*/g;
/** Room between two parts of a key for headers, its short last line, or line numbers and file names. */
const KEY_GAP = 300;

export function findShapes(text: string, spans: Span[]): void {
  for (const { name, clue, pattern, holds } of SHAPES) {
    if (!text.includes(clue)) continue;
    for (const { 0: whole, 1: secret = whole, index } of text.matchAll(pattern)) {
      const end = index + whole.length;
      if (holds?.(secret) ?? true) spans.push({ start: end - secret.length, end, name });
    }
  }
  if (text.includes("PRIVATE KEY")) findPrivateKeys(text, spans);
}

/** A key is base64 beside either of its borders, so that `head` and `tail` of one count. A border alone does not. */
function findPrivateKeys(text: string, spans: Span[]): void {
  let key = { start: 0, end: Number.NEGATIVE_INFINITY, border: "", body: false };
  const close = (): void => {
    if (key.border && key.body) spans.push({ start: key.start, end: key.end, name: "PRIVATE_KEY" });
  };
  for (const { 0: part, 1: border, index } of text.matchAll(KEY_PART)) {
    if (index - key.end > KEY_GAP || border === "BEGIN" || key.border === "END") {
      close();
      key = { start: index, end: index, border: "", body: false };
    }
    key.end = index + part.length;
    if (border) key.border = border;
    else key.body = true;
  }
  close();
}
