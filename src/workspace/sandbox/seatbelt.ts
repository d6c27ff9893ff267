import type { Layout, SandboxPolicy } from "./policy.ts";

/** Ordinary programs' needs. Launch Services and Apple events are left out: they start programs outside. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* mach-priv-task-port (target same-sandbox))
(allow sysctl-read user-preference-read iokit-get-properties ipc-posix-shm ipc-posix-sem pseudo-tty system-socket)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.FSEvents")
  (global-name "com.apple.fonts")
  (global-name "com.apple.logd")
  (global-name "com.apple.PowerManagement.control")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.trustd.agent"))
(allow file-read*)
(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|tty|ptmx|dtracehelper|ttys[0-9]+|fd/[0-9]+)$"))`;

const OPEN_NETWORK = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup
  (global-name "com.apple.networkd")
  (global-name "com.apple.ocspd")
  (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`;

const LOOPBACK_ONLY = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`;

const SOCKETS = "network-bind network-inbound network-outbound";
const READS = "file-read-data file-read-xattr";

/**
 * The arguments for `sandbox-exec`. The last rule that matches wins. Paths go in as parameters, so that no name
 * can be read as part of the profile.
 */
export function seatbeltArgs({ rules, gaps }: Layout, network: SandboxPolicy["network"], sockets: string[]): string[] {
  const paths: string[] = [];
  const parameter = (path: string): string => `(param "P${paths.push(path) - 1}")`;
  const ruleLines = rules.map(({ path, access }) => {
    const name = parameter(path);
    const below = `(subpath ${name})`;
    if (access === "write")
      return `(allow ${READS} file-write* ${SOCKETS} ${below})\n(deny file-write-unlink (literal ${name}))`;
    if (access === "read") return `(allow ${READS} ${below})\n(deny file-write* ${below})`;
    // Metadata stays readable, or nothing that is shared further down could be reached.
    return `(deny ${READS} file-write* ${SOCKETS} ${below})`;
  });
  const profile = [
    BASE,
    network === "open" ? OPEN_NETWORK : LOOPBACK_ONLY,
    ...ruleLines,
    ...gaps.map(({ path }) => `(deny file-write* (subpath ${parameter(path)}))`),
    ...sockets.map((path) => `(allow network-outbound (literal ${parameter(path)}))`),
  ];
  return ["-p", profile.join("\n"), ...paths.map((path, index) => `-DP${index}=${path}`), "--"];
}
