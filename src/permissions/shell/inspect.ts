import type { ParameterExpansionPart, SyntaxNode } from "unbash";
import { type Arg, computed } from "./analysis.ts";
import type { Host } from "./host.ts";
import { isOrdinaryVariable, type Scope } from "./scope.ts";

/** A subscript runs its substitutions when the text that holds it is evaluated as a number or a name. */
export const SUBSCRIPT_CODE = /\w\[[^\]\n]{0,200}(?:\$\(|`)/;
const NUMERIC_TESTS = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];

/** Raises the doubts that a piece of syntax gives cause for, apart from what is nested in it. */
export function inspect(node: SyntaxNode, scope: Scope, host: Host): void {
  switch (node.type) {
    case "Script":
      if (node.errors?.length) host.doubt("it could not be parsed", true);
      break;
    case "CommandExpansion":
    case "ProcessSubstitution":
    case "ArithmeticCommandExpansion":
      if (!node.script || node.text.startsWith("${")) host.doubt("it holds an unusual substitution", true);
      break;
    case "ArithmeticFor":
    case "Select":
    case "Coproc":
    case "Function":
      host.doubt(node.type === "Function" ? "it defines a function" : "it uses unusual shell syntax", false);
      scope.forgetVariables();
      break;
    case "SimpleExpansion":
      variable(node.text.slice(1), scope, host);
      break;
    case "ParameterExpansion":
      parameter(node, scope, host);
      break;
    case "ArithmeticExpansion":
    case "ArithmeticCommand":
      if (/^[\d\s()+*/%<>=!&|^~?:-]*$/.test("body" in node ? node.body : node.text.slice(1))) break;
      host.evaluates("arithmetic");
      for (const name of scope.variables.keys()) scope.variables.set(name, computed(name));
      break;
    case "TestUnary":
      if (node.operator === "-v" || node.operator === "-R") host.evaluates("a test of a variable");
      break;
    case "TestBinary":
      if (NUMERIC_TESTS.includes(node.operator) && !/^(?:\d+|\$\?) \d+$/.test(`${node.left.text} ${node.right.text}`))
        host.evaluates("a numeric test");
  }
}

export function setVariable(name: string, value: Arg, scope: Scope, host: Host): void {
  if (!isOrdinaryVariable(name)) host.doubt(`it sets ${name}`, SUBSCRIPT_CODE.test(value.value));
  if (name === "CDPATH") scope.folders = undefined;
  scope.variables.set(name, value);
}

function variable(name: string, scope: Scope, host: Host): void {
  if (!scope.lookUp(name)) host.doubt(`$${name} could be anything`, false);
}

function parameter(
  { parameter: name, prefix, index, operation, text }: ParameterExpansionPart,
  scope: Scope,
  host: Host,
): void {
  variable(name, scope, host);
  const simple = !operation || ["Default", "Remove", "Replace", "CaseModification"].includes(operation.type);
  if (prefix === "!" || index || !simple) host.evaluates(text);
  // Quotes in an operand are read differently inside double quotes and here-documents.
  if (/['`]|\$\[|[<>]\(/.test(text)) host.doubt(`${text} is hard to read`, true);
  if (operation?.operator.endsWith("=")) setVariable(name, computed(text), scope, host);
}
