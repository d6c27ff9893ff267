const CODE_FENCE = /^ *```[^\n]*\n[\s\S]*?(?:^ *```|$(?![\s\S]))/gm;
const URL_OR_LIST_NUMBER = /\bhttps?:\/\/\S+|^[ #>*]*\d+[.)] /gm;
/** The runs of text that a claim can be: a name, a path or a number, and the bracket that makes a name a call. */
const WORD = /(?:[\w$@~./-]|(?<=\d),(?=\d{3}(?!\d)))+\(?/g;
const VARIABLE = /^\$?([A-Z][A-Z\d]*_[A-Z\d_]+)$/;
const FILE_ENDING =
  /\.(?:[cm]?[jt]sx?|jsonc?|py|rs|go|rb|java|kt|swift|php|[ch](?:pp)?|cs|sh|sql|md|txt|toml|ya?ml|html|s?css|lock|xml)$/;
const PRODUCT = /^(?:Node|Next|Nuxt|Vue|React|Express|Three|D3|Chart)\.js$/;
const NUMBER = /\d+(?:\.\d+)*/g;
/** A lone digit is usually the model's own count, unless it reports a run. */
const OUTCOME = /^ (?:tests?|errors?|warnings?|fail\w*|pass\w*|skipped)\b/;

export interface Claim {
  kind: "number" | "name";
  /** What has to be found. */
  text: string;
}

const numbersIn = (text: string): string[] => text.replace(/(?<=\d),(?=\d{3}(?!\d))/g, "").match(NUMBER) ?? [];

/** The numbers, environment variables, paths and function calls in an answer's prose. */
export function claimsIn(answer: string): Claim[] {
  const prose = answer.replace(CODE_FENCE, " ").replace(URL_OR_LIST_NUMBER, " ");
  const claims = [...prose.matchAll(WORD)].flatMap(({ 0: word, index }) =>
    claimsOf(word, prose.slice(index + word.length, index + word.length + 20)),
  );
  return [...new Map(claims.map((claim) => [claim.text, claim])).values()];
}

function claimsOf(written: string, following: string): Claim[] {
  const word = written.replace(/[.(-]{1,9}$/, "").replace(/^(?:\.\/|~|\$(?=\d))/, "");
  const name = (text: string): Claim[] => [{ kind: "name", text }];
  const called = written.endsWith("(") && !/^e?s\)/.test(following) ? word.split(".").at(-1) : undefined;
  if (called && /^[A-Za-z_$][\w$]+$/.test(called)) return name(called);
  const variable = VARIABLE.exec(word)?.[1];
  if (variable) return name(variable);
  const rooted = /^(?:\.\.)?\/[^/]+\/./.test(word);
  if (rooted || (FILE_ENDING.test(word) && !PRODUCT.test(word))) return name(word);
  if (!/^v?\d/.test(word)) return [];
  const numbers = numbersIn(word).filter((number) => number.length > 1 || OUTCOME.test(following));
  return numbers.map((text) => ({ kind: "number", text }));
}

/** A number must stand whole in the evidence: 42 is not in 142 or 4.25. */
export function unsupported(claims: readonly Claim[], evidence: string): string[] {
  const numbers = new Set(numbersIn(evidence));
  return claims
    .filter(({ kind, text }) => !(kind === "number" ? numbers.has(text) : evidence.includes(text)))
    .map(({ text }) => text);
}
