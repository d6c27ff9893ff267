import { saveSetting } from "../../config/write.ts";
import { learnKey } from "../../models/credentials.ts";
import { originOf } from "../../models/endpoint.ts";
import { listModels } from "../../models/list.ts";
import { loginsPath, readLogins, writeLogin } from "../../models/logins.ts";
import { openServer } from "../../models/open.ts";
import { Server } from "../../models/server.ts";
import { joinLogin, splitLogin } from "../../models/spec.ts";
import { vendorOf } from "../../models/vendors.ts";
import { withTilde } from "../../platform/paths.ts";
import { Failure, UsageFailure } from "../../protocol/problem.ts";
import type { Command, CommandContext } from "../../session/command.ts";
import { type Dialog, dialogOf, waitFor } from "./dialog.ts";

const LOGIN_USAGE = "Use: login <provider> [--as <name>] [--with-api-key]";
/** The account name that stands for a provider's unnamed login. */
const UNNAMED = "default";

/** Asks for a key and saves it for this server alone. Resolves to false if none is given. */
export async function askForKey(dialog: Dialog, server: Server, { check = true } = {}): Promise<boolean> {
  const { endpoint, config } = server;
  const keysAt = vendorOf(endpoint.vendor ?? "")?.keysAt;
  const title = `Paste your key for ${server.label}${keysAt ? ` (from ${keysAt})` : ""}`;
  const key = (await dialog.ask({ kind: "input", title, secret: true }))?.trim();
  if (!key) return false;
  if (!/^[\x21-\x7e]+$/.test(key)) {
    throw new Failure("That is not a key: it has spaces or unusual characters.", { fix: "Copy it again, on its own." });
  }
  learnKey(key);
  if (check) {
    const trial = listModels(new Server(endpoint, config, { source: "the prompt", key }));
    const { failure } = await waitFor(dialog, "Checking the key", trial);
    if (failure?.status === 401)
      throw new Failure(failure.message, { fix: "The key was not saved. Check it and try again." });
    if (failure) dialog.session.runtime.notify("warning", `The key could not be checked. ${failure.message}`);
  }
  const name = joinLogin(endpoint);
  await writeLogin(name, { key, origin: originOf(endpoint.baseUrl) }, dialog.signal);
  dialog.show(`Saved the key for ${name} in ${withTilde(loginsPath())}.`);
  const source = server.credential?.source;
  if (source !== `login ${name}`) dialog.session.runtime.notify("warning", `The key from ${source} is used first.`);
  return true;
}

function showLogins({ session, show }: CommandContext): void {
  const { account } = session.runtime.config.settings;
  const rows = Object.entries(readLogins()).map(([name, { origin }]) => [
    name,
    origin,
    account && splitLogin(name).account === account ? "in use" : "",
  ]);
  show(rows.length > 0 ? { kind: "table", title: "Logins", rows } : `There are no saved logins. ${LOGIN_USAGE}`);
}

function parseLogin(words: string[]): { provider?: string; account?: string; fromStdin: boolean } {
  const fromStdin = words.includes("--with-api-key");
  const names = words
    .filter((word) => word !== "--with-api-key" && word !== "--as")
    .flatMap((word) => word.replace(/^--as=/, "").split("@"));
  // A stray word may be a key, so it is not quoted back.
  if (names.length > 2 || words.at(-1) === "--as" || !names.every((name) => /^\w[\w.-]{0,29}$/.test(name))) {
    throw new UsageFailure("Give a provider, and at most one account name. The key is asked for.", {
      fix: LOGIN_USAGE,
    });
  }
  return { provider: names[0], account: names[1], fromStdin };
}

async function useAccount({ session, show }: CommandContext, provider: string, account?: string): Promise<void> {
  saveSetting("user", "account", account);
  await session.reconfigure();
  show(`Using the login ${joinLogin({ provider, account })}.`);
}

export const loginCommand: Command = {
  name: "login",
  args: "[provider [account]]",
  summary: "List saved keys, add one, or switch account",
  subcommand: { words: ["--as", "--with-api-key"] },
  async run(context) {
    const { provider, account: named, fromStdin } = parseLogin(context.words);
    if (!provider && fromStdin) throw new UsageFailure("Name the provider that the key is for.", { fix: LOGIN_USAGE });
    if (!provider) return showLogins(context);
    const account = named === UNNAMED ? undefined : named;
    const name = joinLogin({ provider, account });
    const server = openServer(name, context.session.runtime.config);
    const adds = fromStdin || context.words.some((word) => word.startsWith("--as"));
    if (named && !adds && (!account || name in readLogins())) return useAccount(context, provider, account);
    if (!(await askForKey(dialogOf(context), server, { check: !fromStdin }))) {
      throw new Failure("No key was given, so nothing was saved.", {
        fix: `In a script, pipe it to \`chanto login ${provider} --with-api-key\`.`,
      });
    }
    if (account && !adds) await useAccount(context, provider, account);
    else if (account) context.show(`Use it with /login ${provider} ${account}, or as ${name}/<model>.`);
  },
};

async function chooseLogin({ ask }: CommandContext, names: string[]): Promise<string | undefined> {
  if (names.length === 1) return names[0];
  const options = names.map((name) => ({ value: name, label: name }));
  return (await ask({ kind: "select", title: "Remove which key?", options }))?.values[0];
}

export const logoutCommand: Command = {
  name: "logout",
  args: "[provider [account]]",
  summary: "Remove a saved key",
  subcommand: { words: ["--as"] },
  async run(context) {
    const { session, show, turn } = context;
    const { provider, account } = parseLogin(context.words);
    const names = Object.keys(readLogins());
    if (names.length === 0 && !provider) return show("There are no saved logins.");
    const name = provider
      ? joinLogin({ provider, account: account === UNNAMED ? undefined : account })
      : await chooseLogin(context, names);
    if (!name || !names.includes(name)) {
      const fix = names.length > 0 ? `Name one of: ${names.join(", ")}.` : undefined;
      throw new Failure(name ? `There is no login ${name}.` : "No key was removed.", { fix });
    }
    await writeLogin(name, undefined, turn.signal);
    show(`Removed the key for ${name}.`);
    const { config } = session.runtime;
    const left = vendorOf(name) && openServer(name, config).credential;
    if (left) show(`The key from ${left.source} is still in use.`);
  },
};
