import type { Settings } from "../../config/schema.ts";
import type { Environment } from "../../platform/process.ts";

const SECRET_NAME =
  /SECRET|PASSWORD|PASSWD|PASSPHRASE|API_?KEY|(?:ACCESS|PRIVATE)_KEY|(?:^|_)(?:(?:AUTH)?TOKEN|KEY|PASS|PAT|CREDENTIALS?)$|_PWD$/i;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** What a child process starts with: Chanto's environment less its secrets, then the `env` setting. */
export function scrubbedEnvironment({ secrets, env }: Pick<Settings, "secrets" | "env">): Environment {
  const passes = (name: string): boolean =>
    secrets.pass_env.some((pass) => (pass.endsWith("*") ? name.startsWith(pass.slice(0, -1)) : name === pass));
  const inherited = Object.entries(process.env).filter(
    ([name]) => !secrets.scrub_env || !isSecretName(name) || passes(name),
  );
  return Object.fromEntries([...inherited, ...Object.entries(env).map(([name, value]) => [name, String(value)])]);
}
