import {
  type AndOr,
  type Assignment,
  type Command,
  type For,
  forEachChild,
  type ParameterExpansionPart,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
} from "unbash";
import { exists } from "../paths.ts";
import { type Analysis, type Arg, computed, type Found, type SimpleCommand, type Use } from "./analysis.ts";
import { type Host, runProgram, type Word as Written } from "./command.ts";
import { isOrdinaryVariable, Scope } from "./scope.ts";
import { expandWord } from "./words.ts";

const MAX_CHARACTERS = 1_000_000;
const MAX_STEPS = 20_000;
/** The parser and the shell may disagree on these, and a reader cannot see them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being looked for
const INVISIBLE = /[\x00-\x08\x0b-\x1f\x7f\u202a-\u202e\u2066-\u2069]/;
/** A subscript runs its substitutions when the text that holds it is evaluated as a number or a name. */
const SUBSCRIPT_CODE = /\w\[[^\]\n]{0,200}(?:\$\(|`)/;
const FREE_TO_READ = /^\/dev\/(?:null|zero|u?random|stdin)$/;
const FREE_TO_WRITE = /^\/dev\/(?:null|stdout|stderr)$/;
const NUMERIC_TESTS = ["-eq", "-ne", "-lt", "-le", "-gt", "-ge"];
/** Variables that a command may be given without changing what it is. */
const HARMLESS_SETTING =
  /^(?:(?:NODE_ENV|CI|LANG|LC_[A-Z]+|TZ|NO_COLOR|FORCE_COLOR|TERM|COLUMNS|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|CGO_ENABLED|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)=[\w.,=-]*|(?:GIT_)?PAGER=(?:cat)?)$/;

class TooLarge extends Error {}

/** Finds every command that a script may run and every file that it names. Without `cwd`, no file is looked at. */
export function analyze(source: string, cwd?: string): Analysis {
  const walker = new Walker(source, cwd !== undefined);
  if (INVISIBLE.test(source)) walker.doubt("it holds control characters", true);
  try {
    if (source.length > MAX_CHARACTERS) throw new TooLarge();
    walker.script(source, new Scope([cwd ?? "/"]));
  } catch (error) {
    if (!(error instanceof TooLarge || error instanceof RangeError)) throw error;
    walker.doubt("it is too large to check", true);
  }
  return walker.analysis;
}

class Walker implements Host {
  readonly analysis: Analysis;
  private steps = 0;

  constructor(
    source: string,
    readonly onDisk: boolean,
  ) {
    this.analysis = { source, commands: [], files: [], doubts: [] };
  }

  readonly doubt = (reason: string, opaque: boolean): void => {
    this.analysis.doubts.push({ reason, opaque });
  };

  evaluates(what: string): void {
    this.doubt(`${what} can run code that is hidden in text`, SUBSCRIPT_CODE.test(this.analysis.source));
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > MAX_STEPS) throw new TooLarge();
  }

  isHarmlessSetting({ value, known }: Arg): boolean {
    return known && HARMLESS_SETTING.test(value);
  }

  script(source: string, scope: Scope): void {
    this.spend(source.length / 100);
    // Shells differ on whether it is dropped.
    if (source.endsWith("\\")) this.doubt("it ends in a backslash", true);
    this.visit(parse(source), scope);
  }

  use({ arg, unless, provided, ...use }: Use, scope: Scope, command?: SimpleCommand): void {
    if (unless?.some((other) => scope.paths(other)?.every(exists))) return;
    if (provided?.some((other) => scope.paths(other)?.some(exists) === false)) return;
    if (arg.known && (use.kind === "write" ? FREE_TO_WRITE : FREE_TO_READ).test(arg.value)) return;
    const paths = scope.paths(arg) ?? [undefined];
    for (const path of paths) this.analysis.files.push({ ...use, path, matched: arg.matched, command });
  }

  private readonly visit = (node: SyntaxNode, scope: Scope): void => {
    this.spend(1);
    const children = (inner: Scope): void => forEachChild(node, (child) => this.visit(child, inner));
    switch (node.type) {
      case "Script":
        if (node.errors?.length) this.doubt("it could not be parsed", true);
        return children(scope);
      case "Command":
        return void this.command(node, scope);
      case "Statement":
        return children(node.background ? scope.copy() : scope);
      case "Pipeline":
        return this.pipeline(node.commands, scope);
      case "AndOr":
        return this.andOr(node, scope);
      case "Subshell":
        return children(scope.copy());
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
        if (!node.script || node.text.startsWith("${")) this.doubt("it holds an unusual substitution", true);
        return children(scope.copy());
      case "Redirected":
        for (const redirect of node.redirects) this.redirect(redirect, scope);
        return void this.maybe(node.command, scope);
      case "If":
      case "Elif":
      case "Case":
        return forEachChild(node, (child) => this.maybe(child, scope));
      case "For":
        return this.forLoop(node, scope);
      case "While":
        return this.repeat(scope, children);
      case "ArithmeticFor":
      case "Select":
      case "Coproc":
      case "Function":
        this.doubt(node.type === "Function" ? "it defines a function" : "it uses unusual shell syntax", false);
        scope.forgetVariables();
        return this.repeat(scope, children);
      case "SimpleExpansion":
        return this.variable(node.text.slice(1), scope);
      case "ParameterExpansion":
        this.parameter(node, scope);
        return children(scope);
      case "ArithmeticExpansion":
      case "ArithmeticCommand":
        if (!/^[\d\s()+*/%<>=!&|^~?:-]*$/.test("body" in node ? node.body : node.text.slice(1))) {
          this.evaluates("arithmetic");
          for (const name of scope.variables.keys()) scope.variables.set(name, computed(name));
        }
        return children(scope);
      case "TestUnary":
        if (node.operator === "-v" || node.operator === "-R") this.evaluates("a test of a variable");
        return children(scope);
      case "TestBinary":
        if (NUMERIC_TESTS.includes(node.operator) && !/^(?:\d+|\$\?) \d+$/.test(`${node.left.text} ${node.right.text}`))
          this.evaluates("a numeric test");
        return children(scope);
      default:
        return children(scope);
    }
  };

  private maybe(node: SyntaxNode, scope: Scope): void {
    const branch = scope.copy();
    this.visit(node, branch);
    scope.merge(branch);
  }

  /** Walks a body that runs any number of times: again, if one pass changes what the next would start from. */
  private repeat(scope: Scope, walk: (scope: Scope) => void): void {
    for (let again = true; again; ) {
      const pass = scope.copy();
      walk(pass);
      const moved = pass.folders !== scope.folders && scope.folders !== undefined;
      pass.folders = scope.folders = moved ? undefined : scope.folders;
      again = scope.merge(pass) || moved;
    }
  }

  private forLoop({ name, wordlist, body }: For, scope: Scope): void {
    const values = wordlist?.flatMap((word) => this.expand(word, scope)) ?? [computed("$@")];
    if (!isOrdinaryVariable(name.value)) this.doubt(`it sets ${name.value}`, false);
    this.listMatches(values, scope);
    for (const value of values.length > 0 ? values : [computed("")]) {
      this.repeat(scope, (pass) => {
        pass.variables.set(name.value, value);
        this.visit(body, pass);
      });
    }
  }

  private andOr({ commands, operators }: AndOr, scope: Scope): void {
    // `scope` is what holds wherever the list stops; `reached` is what holds if all before has succeeded.
    let reached = scope;
    for (const [index, command] of commands.entries()) {
      if (index === 1 || operators[index - 1] === "||" || operators[index - 2] === "||") reached = scope.copy();
      this.visit(command, reached);
      scope.merge(reached);
    }
  }

  private pipeline(commands: readonly SyntaxNode[], scope: Scope): void {
    let names: Found | undefined;
    for (const [index, command] of commands.entries()) {
      const own = commands.length > 1 ? scope.copy() : scope;
      names = command.type === "Command" ? this.command(command, own, index > 0, names) : void this.visit(command, own);
      // zsh runs the last command in the shell itself.
      if (index === commands.length - 1) scope.merge(own);
    }
  }

  private variable(name: string, scope: Scope): void {
    if (!scope.lookUp(name)) this.doubt(`$${name} could be anything`, false);
  }

  private parameter({ parameter, prefix, index, operation, text }: ParameterExpansionPart, scope: Scope): void {
    this.variable(parameter, scope);
    const simple = !operation || ["Default", "Remove", "Replace", "CaseModification"].includes(operation.type);
    if (prefix === "!" || index || !simple) this.evaluates(text);
    // Quotes in an operand are read differently inside double quotes and here-documents.
    else if (/['`]|\$[([]|[<>]\(/.test(text)) this.doubt(`${text} is hard to read`, true);
    if (operation?.operator.endsWith("=")) this.set(parameter, computed(text), scope);
  }

  private set(name: string, value: Arg, scope: Scope): void {
    if (!isOrdinaryVariable(name)) this.doubt(`it sets ${name}`, SUBSCRIPT_CODE.test(value.value));
    if (name === "CDPATH") scope.folders = undefined;
    scope.variables.set(name, value);
  }

  private expand(word: Word, scope: Scope): Arg[] {
    const args = expandWord(word, { scope, visit: this.visit, doubt: this.doubt, onDisk: this.onDisk });
    this.spend(args.length);
    return args;
  }

  private listMatches(args: Arg[], scope: Scope): void {
    for (const arg of args) if (arg.matched && /^\/|\.\.|\/./.test(arg.value)) this.use({ kind: "list", arg }, scope);
  }

  private assigned({ value, index, append, text }: Assignment, scope: Scope): Arg {
    if (value.type === "ArrayValue" || index) {
      this.evaluates("an array");
      for (const node of index ? [index, value] : [value]) this.visit(node, scope);
      return computed(text);
    }
    const [only, ...more] = expandWord(value, { scope, visit: this.visit, doubt: this.doubt, onDisk: false });
    return only && more.length === 0 && !append && !/:~|\{.*(?:,|\.\.)/s.test(value.text) ? only : computed(text);
  }

  /** Returns the files whose names the command prints. `names` are those that it is fed. */
  private command(node: Command, scope: Scope, piped = false, names?: Found): Found | undefined {
    const words = [...(node.name ? [node.name] : []), ...node.args].map((word): Written => {
      return { text: word.text, args: word.type === "Word" ? this.expand(word, scope) : [this.setting(word, scope)] };
    });
    const input = node.redirects.flatMap((redirect) => this.redirect(redirect, scope) ?? []).at(-1);
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    const args = words.flatMap((word) => word.args);
    this.listMatches(args, scope);

    // A redirect that fails keeps the command from running.
    const redirected = node.redirects.length > 0;
    const own = redirected ? scope.copy() : scope;
    let prints: Found | undefined;
    if (args.length === 0) for (const one of assignments) this.set(one.name, this.assigned(one, own), own);
    else {
      const settings = assignments.map((one) => ({ text: one.text, args: [this.setting(one, scope)] }));
      const quiet = node.redirects.every((one) => one.type === "Redirect" && one.target?.value === "/dev/null");
      prints = runProgram(
        {
          words,
          settings,
          input,
          piped: piped && !node.redirects.some(({ operator }) => operator.startsWith("<")),
          names: quiet ? names : undefined,
        },
        own,
        this,
      );
    }
    if (redirected) scope.merge(own);
    return prints;
  }

  private setting(assignment: Assignment, scope: Scope): Arg {
    const { value, known } = this.assigned(assignment, scope);
    return { value: known ? `${assignment.name}=${value}` : assignment.text, known };
  }

  /** Returns the text that the redirect feeds to the command, if it is a here-document or a here-string. */
  private redirect(node: Redirection, scope: Scope): Arg | undefined {
    const number = node.descriptor?.type === "FileDescriptor" ? node.descriptor.value : undefined;
    const reads = node.operator.startsWith("<");
    // Through /dev/stdout, a file that was opened for reading can be opened again for writing.
    if (node.descriptor && !(reads ? number === 0 : number === 1 || number === 2))
      this.doubt("it rearranges file descriptors", false);
    if (node.type === "HereDoc") {
      // A continued line can hide the end mark, or the start of a substitution.
      if (!node.closing || (!node.delimiter?.quoted && /(?:^|\S)\\\n/m.test(node.body.text)))
        this.doubt("its here-document is hard to read", true);
      this.visit(node.body, scope);
      return { value: node.body.text, known: node.delimiter?.quoted || !/[$`\\]/.test(node.body.text) };
    }
    const targets = node.target ? this.expand(node.target, scope) : [computed("")];
    if (node.type === "HereString") return targets.length === 1 ? targets[0] : computed("");
    for (const arg of targets) {
      if (node.operator.endsWith("&") && /^(?:\d+-?|-)$/.test(arg.value) && arg.known) {
        if (reads || !/^[12-]$/.test(arg.value)) this.doubt("it rearranges file descriptors", false);
        continue;
      }
      // `>&word` expands its word a second time, and to zsh `>!` is one operator.
      if (arg.value.startsWith("!") || (node.operator.endsWith("&") && !/^[\w./-]+$/.test(arg.value)))
        this.doubt("its redirect is hard to read", true);
      if (reads) this.use({ kind: "read", arg }, scope);
      if (!reads || node.operator === "<>") this.use({ kind: "write", arg }, scope);
    }
    return undefined;
  }
}
