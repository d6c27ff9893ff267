import type { Redirection } from "unbash";
import { type Arg, computed } from "./analysis.ts";
import type { Host } from "./host.ts";
import type { Scope } from "./scope.ts";

/** Returns the text that the redirect feeds to the command, if it is a here-document or a here-string. */
export function followRedirect(node: Redirection, scope: Scope, host: Host): Arg | undefined {
  const number = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
  const reads = node.operator.startsWith("<");
  // Through /dev/stdout, a file that was opened for reading can be opened again for writing.
  if (node.descriptor && !(reads ? number === 0 : number === 1 || number === 2))
    host.doubt("it rearranges file descriptors", false);
  if (node.type === "HereDoc") {
    // A continued line can hide the end mark, or the start of a substitution.
    if (!node.closing || (!node.delimiter?.quoted && /(?:^|\S)\\\n/m.test(node.body.text)))
      host.doubt("its here-document is hard to read", true);
    host.visit(node.body, scope);
    return { value: node.body.text, known: node.delimiter?.quoted || !/[$`\\]/.test(node.body.text) };
  }
  const targets = node.target ? host.expand(node.target, scope) : [computed("")];
  if (node.type === "HereString") return targets.length === 1 ? targets[0] : computed("");
  for (const arg of targets) {
    if (node.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(arg.value) && arg.known) {
      if (reads || !/^[12-]$/.test(arg.value)) host.doubt("it rearranges file descriptors", false);
      continue;
    }
    // `>&word` expands its word a second time, and to zsh `>!` is one operator.
    if (arg.value.startsWith("!") || (node.operator.endsWith("&") && !/^[\w./-]+$/.test(arg.value)))
      host.doubt("its redirect is hard to read", true);
    if (reads) host.use({ kind: "read", arg }, scope);
    if (!reads || node.operator === "<>") host.use({ kind: "write", arg }, scope);
  }
  return undefined;
}
