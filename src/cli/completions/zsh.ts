import { quote } from "../../workspace/shell/quote.ts";
import { type Flag, isRepeatable } from "../flag.ts";
import { HEADER, type Script, spellings } from "./script.ts";

function specs(flag: Flag): string[] {
  const { value, takes, choices, completes, summary } = flag;
  const action = choices
    ? `(${choices.join(" ")})`
    : completes
      ? { file: "_files", folder: "_files -/" }[completes]
      : " ";
  const argument = value ? `${takes === "optional" ? "::" : ":"}${value}:${action}` : "";
  const repeats = isRepeatable(flag) ? "*" : "";
  return spellings(flag).map((spelling) => {
    const joiner = value ? (spelling.startsWith("--") ? "=" : "+") : "";
    return quote(`${repeats}${spelling}${joiner}[${summary.replace(/[[\]:]/g, "\\$&")}]${argument}`);
  });
}

export const zsh: Script = (flags, commands) => `#compdef chanto
${HEADER}

_chanto() {
  local curcontext=$curcontext state state_descr line
  local -A opt_args
  local -a commands=(
${commands.map(({ name, summary }) => `    ${quote(`${name}:${summary}`)}`).join("\n")}
  )
  _arguments -s -S -C \\
${flags
  .flatMap(specs)
  .map((spec) => `    ${spec} \\`)
  .join("\n")}
    '1:command or prompt:->command' \\
    '*:word:->word' && return

  case $state in
    command) _describe command commands ;;
    word)
      case $line[1] in
${commands
  .filter(({ words }) => words.length > 0)
  .map(({ name, words }) => `        ${name}) compadd -- ${words.map(quote).join(" ")} ;;`)
  .join("\n")}
      esac ;;
  esac
}

if [[ $funcstack[1] == _chanto ]]; then _chanto "$@"; else compdef _chanto chanto; fi
`;
