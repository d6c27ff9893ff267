import { quote } from "../../workspace/shell/quote.ts";
import type { Flag } from "../flag.ts";
import { HEADER, needsValue, type Script, spellings } from "./script.ts";

const offer = (words: readonly string[]): string => `_chanto_offer -W ${quote(words.join(" "))}`;

function offerValue({ choices, completes }: Flag): string {
  if (choices) return `${offer(choices)}; `;
  return completes ? `_chanto_offer ${completes === "file" ? "-f" : "-d"}; ` : "";
}

export const bash: Script = (flags, commands) => {
  const valued = flags.filter(needsValue);
  return `${HEADER}
_chanto_offer() {
  local match
  while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen "$@" -- "$current")
}

_chanto() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD - 1]} command= index
  COMPREPLY=()
  # Bash makes three words of --flag=value.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD - 2]}; fi

  for ((index = 1; index < COMP_CWORD; index++)); do
    case \${COMP_WORDS[index]} in
      ${valued.flatMap(spellings).join("|")})
        [[ \${COMP_WORDS[index + 1]} == = ]] && ((index++))
        ((index++)) ;;
      -*) ;;
      *) command=\${COMP_WORDS[index]}; break ;;
    esac
  done
  case $command in
${commands
  .filter(({ name }) => name !== "exec")
  .map(({ name, words }) => `    ${name}) ${words.length > 0 ? `${offer(words)}; ` : ""}return ;;`)
  .join("\n")}
  esac

  case $previous in
${valued.map((flag) => `    ${spellings(flag).join("|")}) ${offerValue(flag)}return ;;`).join("\n")}
  esac
  if [[ $current == -* ]]; then
    ${offer(flags.flatMap(spellings))}
  elif [[ -z $command ]]; then
    ${offer(commands.map(({ name }) => name))}
  fi
}

complete -o filenames -F _chanto chanto
`;
};
