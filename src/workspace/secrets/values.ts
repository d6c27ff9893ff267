const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|PASSPHRASE|API_?KEY|(?:ACCESS|PRIVATE)_KEY|(?:^|_)(?:(?:AUTH)?TOKEN|PASS|PAT|CREDENTIALS?)$|_PWD$/i;
/** Often a secret, and often a column or a cache's name. */
const KEY_NAME = /(?:^|_)KEY$/i;
/** Says where a secret is, or something about it. */
const POINTER_NAME = /_(?:FILE|PATH|DIR|NAME|ID|URL|URI|HEADER|FIELD|LENGTH|PROVIDER|BACKEND|MODE)$/i;

const MIN_LENGTH = 8;
const PLACEHOLDER =
  /^(?:your|change[-_ ]?(?:me|this)|replace[-_ ]?me|example|placeholder|dummy|todo|not[-_ ]?(?:needed|required|set)|no[-_ ]?key|lm-studio)|^(.)\1*$|^<.*>$|^\$[{(A-Z]|^\[REDACTED/i;
/** A short word, number or constant, or a path: replacing it would riddle ordinary text. */
const ORDINARY =
  /^(?:[A-Z]?[a-z]{1,11}|[A-Z_]{1,15}|\d{1,9}|(?:[a-z]{1,8}[-_][a-z]{1,6})|(?:~|\.{1,2}|\/[a-z][\w.-]*|\/Users)\/[\w./ -]*)$/;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@/;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name) || KEY_NAME.test(name);
}

export function isWorthHiding(value: string): boolean {
  return value.length >= MIN_LENGTH && !PLACEHOLDER.test(value) && !ORDINARY.test(value);
}

/** Whether it seems generated: letters and digits that keep changing places, or a long mixed run. */
export function looksRandom(value: string): boolean {
  const switches = value.match(/[A-Za-z](?=\d)|\d(?=[A-Za-z])/g)?.length ?? 0;
  const mixed = (run: string): boolean => (/\d/.test(run) ? /[a-z]/i.test(run) : /[a-z][A-Z]{2}/.test(run));
  return (switches >= 3 && value.length >= 10) || (value.match(/[A-Za-z0-9]{14,}/g) ?? []).some(mixed);
}

/** The parts of a variable's value to keep secret. In a file of secrets, a generated value counts under any name. */
export function secretsIn(name: string, value: string, inSecretFile: boolean): string[] {
  const password = URL_PASSWORD.exec(value)?.[1];
  const named = SECRET_NAME.test(name) && !POINTER_NAME.test(name);
  if (password && !named) return [password].filter(isWorthHiding);
  const secret = named || ((inSecretFile || isSecretName(name)) && looksRandom(value));
  return secret && isWorthHiding(value) ? [value] : [];
}
