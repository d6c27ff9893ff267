import type { Runtime } from "../../agent/runtime.ts";
import type { Layer } from "../../config/config.ts";
import { isObject } from "../../protocol/json.ts";
import type { Probe } from "../../workspace/sandbox/backend.ts";
import type { Confiner } from "./confinement.ts";

export interface SandboxState {
  /** What `/sandbox on` or `off` chose. */
  toggled?: boolean;
  /** Exists once a command has needed the sandbox. */
  confiner?: Confiner;
  /** By whether the sandbox has a network of its own. */
  probes: Map<boolean, Promise<Probe>>;
}

export function sandboxState(): SandboxState {
  return { probes: new Map() };
}

/** The layers that turn the sandbox on in so many words. */
function demandedBy({ config }: Runtime): Layer["scope"][] {
  const demanding = config.layers.filter(({ values }) => isObject(values.sandbox) && values.sandbox.enabled === true);
  return config.settings.sandbox.enabled ? demanding.map(({ scope }) => scope) : [];
}

export function isManaged(runtime: Runtime): boolean {
  return demandedBy(runtime).includes("managed");
}

export function wantsSandbox(runtime: Runtime): boolean {
  if (isManaged(runtime)) return true;
  const configured =
    runtime.status.mode === "bypassPermissions"
      ? demandedBy(runtime).includes("flags")
      : runtime.config.settings.sandbox.enabled;
  return runtime.use(sandboxState).toggled ?? configured;
}

/** Whether the user asked for a sandbox or one of its limits, so that commands must not run without. */
export function requiresSandbox(runtime: Runtime): boolean {
  const { read_only, network = "allow", denied_domains, deny_read } = runtime.config.settings.sandbox;
  const limited = read_only || network !== "allow" || denied_domains.length + deny_read.length > 0;
  return limited || demandedBy(runtime).length > 0 || runtime.use(sandboxState).toggled === true;
}

/** Whether this is a background run whose commands need no approval in the sandbox. They can edit, so edits must not. */
export function runsSandboxedUnasked({ config: { launch, settings }, status }: Runtime): boolean {
  const acceptsEdits = status.mode === "acceptEdits" || status.mode === "auto";
  return launch.run !== undefined && settings.background.allow_sandboxed_commands && acceptsEdits;
}

export function networkSetting(runtime: Runtime): "allow" | "deny" | "allowlist" {
  const { config, status } = runtime;
  const { network, auto_allow } = config.settings.sandbox;
  return network ?? ((auto_allow && status.mode === "auto") || runsSandboxedUnasked(runtime) ? "allowlist" : "allow");
}

export function networkAccess(runtime: Runtime): "open" | "none" | "proxy" {
  const setting = networkSetting(runtime);
  if (setting === "deny") return "none";
  return setting === "allowlist" || runtime.config.settings.sandbox.denied_domains.length > 0 ? "proxy" : "open";
}

export function probe(runtime: Runtime): Promise<Probe> {
  const ownNetwork = networkAccess(runtime) !== "open";
  const { probes } = runtime.use(sandboxState);
  const result =
    probes.get(ownNetwork) ??
    import("../../workspace/sandbox/backend.ts").then(({ probeBackend }) =>
      probeBackend(runtime.config.root, ownNetwork),
    );
  probes.set(ownNetwork, result);
  return result;
}

/** Whether commands run in a working sandbox now. */
export async function willSandbox(runtime: Runtime): Promise<boolean> {
  return wantsSandbox(runtime) && (await probe(runtime)).backend !== undefined;
}

/** One line for a status screen. */
export async function describeSandbox(runtime: Runtime): Promise<string> {
  if (!wantsSandbox(runtime)) return "off";
  const { backend } = await probe(runtime);
  if (!backend) return `not working: commands ${requiresSandbox(runtime) ? "are refused" : "run without it"}`;
  const writes = runtime.config.settings.sandbox.read_only ? "read-only" : "workspace-write";
  return `on (${backend.name}, ${writes}, network: ${networkSetting(runtime)})`;
}
