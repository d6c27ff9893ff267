const CODE_FENCE = /^ *```[^\n]*\n[\s\S]*?(?:^ *```|$(?![\s\S]))/gm;
const URL_OR_LIST_NUMBER = /\bhttps?:\/\/\S+|^[ #>*]*\d+[.)] /gm;
/** The runs of text that a claim can be: a name, a path or a number, and the bracket that makes a name a call. */
const WORD = /(?:[\w$@~./-]|(?<=\d),(?=\d{3}(?!\d)))+\(?/g;
const VARIABLE = /^(?:\$|(?=[A-Z\d]+_.))([A-Z][A-Z\d_]+)$/;
const FILE_ENDING =
  /\.(?:[cm]?[jt]sx?|jsonc?|py|rs|go|rb|java|kt|swift|php|[ch](?:pp)?|cs|sh|sql|md|txt|toml|ya?ml|html|s?css|lock|xml)$/;
/** From the root, or with a folder and any ending, or a dotfile of a usual kind. */
const PATH = /^(?:\.\.)?\/[^/]+\/.|\w\/[\w.-]*\.[a-z]\w*$|^\.(?:env[\w.]*|\w+(?:rc|ignore))$/;
/** In backticks a slash is no "and/or", and capitals are no emphasis. */
const IN_CODE = /^[A-Z][A-Z\d]{2,}$|^[\w.@-]+\/[\w.@/-]*$/;
const NAME_PART = /\w/;
const PRODUCT = /^(?:Node|Next|Nuxt|Vue|React|Express|Three|D3|Chart)\.js$/;
const NUMBER = /\d+(?:\.\d+)*/g;
/** As in "file(s)", and a commit's "fix(cart): subject". */
const NOT_A_CALL = /^e?s\)|^[\w-]+\)!?: /;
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
    claimsOf(word, prose[index - 1], prose.slice(index + word.length, index + word.length + 20)),
  );
  return [...new Map(claims.map((claim) => [claim.text, claim])).values()];
}

function claimsOf(written: string, before: string | undefined, following: string): Claim[] {
  const word = written.replace(/[.(-]{1,9}$/, "").replace(/^(?:\.\/|~|\$(?=\d))/, "");
  const name = (text: string): Claim[] => [{ kind: "name", text }];
  const called = written.endsWith("(") && !NOT_A_CALL.test(following) ? word.split(".").at(-1) : undefined;
  if (called && /^[A-Za-z_$][\w$]+$/.test(called)) return name(called);
  const variable = VARIABLE.exec(word)?.[1];
  if (variable) return name(variable);
  const endsGlob = before === "*" && word.startsWith(".") && !following.startsWith("*");
  if (endsGlob) return [];
  if (PRODUCT.test(word.split("/").at(-1) ?? "")) return [];
  if (PATH.test(word) || FILE_ENDING.test(word)) return name(word);
  if (before === "`" && following.startsWith("`") && IN_CODE.test(word)) return name(word.replace(/\/$/, ""));
  if (!/^v?\d/.test(word)) return [];
  const numbers = numbersIn(word).filter((number) => number.length > 1 || OUTCOME.test(following));
  return numbers.map((text) => ({ kind: "number", text }));
}

/** A claim must stand whole in the evidence: 42 is not in 142 or 4.25, nor is art.ts in cart.ts. */
export function unsupported(claims: readonly Claim[], evidence: string): string[] {
  const numbers = new Set(numbersIn(evidence));
  return claims
    .filter(({ kind, text }) => !(kind === "number" ? numbers.has(text) : standsWhole(text, evidence)))
    .map(({ text }) => text);
}

function standsWhole(name: string, text: string): boolean {
  const joins = (index: number): boolean => NAME_PART.test(text[index - 1] ?? "") && NAME_PART.test(text[index] ?? "");
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1))
    if (!joins(at) && !joins(at + name.length)) return true;
  return false;
}
