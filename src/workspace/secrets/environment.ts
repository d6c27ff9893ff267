import type { Config } from "../../config/config.ts";
import { environment } from "../../config/environment.ts";
import type { Environment } from "../../platform/process.ts";
import { isSecretName } from "./values.ts";

/** What a child process starts with: no variable that is named like a secret, unless the user passed it on purpose. */
export function scrubbedEnvironment(config: Config): Environment {
  const { secrets, env, providers } = config.settings;
  const whole = environment(config);
  if (!secrets.scrub_env) return whole;
  const modelKeys = Object.values(providers).map(({ api_key_env }) => api_key_env);
  const passes = (name: string): boolean =>
    Object.hasOwn(env, name) ||
    secrets.pass_env.some((pass) => (pass.endsWith("*") ? name.startsWith(pass.slice(0, -1)) : name === pass));
  return Object.fromEntries(
    Object.entries(whole).filter(([name]) => !(isSecretName(name) || modelKeys.includes(name)) || passes(name)),
  );
}
