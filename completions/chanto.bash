# Generated from Chanto's flags and commands by `chanto --completions`.
_chanto_offer() {
  local match
  while IFS= read -r match; do COMPREPLY+=("$match"); done < <(compgen "$@" -- "$current")
}

_chanto() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command= index
  COMPREPLY=()
  # Bash makes three words of --flag=value.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi

  for ((index = 1; index < COMP_CWORD; index++)); do
    case ${COMP_WORDS[index]} in
      --output-format|--model|-m|--provider|--base-url|--num-ctx|--effort|--fallback-model|--max-turns|--system-prompt|--system-prompt-file|--append-system-prompt|--append-system-prompt-file|--mode|--permission-mode|--allowed-tools|--allowedTools|--disallowed-tools|--disallowedTools|--tools|--add-dir|--sandbox|-s|--session-id|--name|-n|--cwd|-C|--cd|--profile|--settings|--setting-sources|--completions)
        [[ ${COMP_WORDS[index + 1]} == = ]] && ((index++))
        ((index++)) ;;
      -*) ;;
      *) command=${COMP_WORDS[index]}; break ;;
    esac
  done
  case $command in
    config) _chanto_offer -W '--project --local --unset'; return ;;
    login) _chanto_offer -W '--as --with-api-key'; return ;;
    logout) _chanto_offer -W '--as'; return ;;
    logs) _chanto_offer -W '--tail'; return ;;
    models) return ;;
    providers) return ;;
    sessions) _chanto_offer -W 'delete archive unarchive --search --all'; return ;;
    setup) return ;;
    trust) _chanto_offer -W 'on off'; return ;;
  esac

  case $previous in
    --output-format) _chanto_offer -W 'text json stream-json'; return ;;
    --model|-m) return ;;
    --provider) return ;;
    --base-url) return ;;
    --num-ctx) return ;;
    --effort) _chanto_offer -W 'low medium high xhigh max ultra'; return ;;
    --fallback-model) return ;;
    --max-turns) return ;;
    --system-prompt) return ;;
    --system-prompt-file) _chanto_offer -f; return ;;
    --append-system-prompt) return ;;
    --append-system-prompt-file) _chanto_offer -f; return ;;
    --mode|--permission-mode) _chanto_offer -W 'default acceptEdits plan auto dontAsk bypassPermissions'; return ;;
    --allowed-tools|--allowedTools) return ;;
    --disallowed-tools|--disallowedTools) return ;;
    --tools) return ;;
    --add-dir) _chanto_offer -d; return ;;
    --sandbox|-s) _chanto_offer -W 'read-only workspace-write danger-full-access'; return ;;
    --session-id) return ;;
    --name|-n) return ;;
    --cwd|-C|--cd) _chanto_offer -d; return ;;
    --profile) return ;;
    --settings) _chanto_offer -f; return ;;
    --setting-sources) return ;;
    --completions) _chanto_offer -W 'bash zsh fish powershell'; return ;;
  esac
  if [[ $current == -* ]]; then
    _chanto_offer -W '--print -p --output-format --json --include-partial-messages --verbose --plain --inline --ax-screen-reader --no-animations --model -m --provider --base-url --num-ctx --effort --no-think --fallback-model --max-turns --system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file --full-auto --mode --permission-mode --dangerously-skip-permissions --yolo --allow-dangerously-skip-permissions --allowed-tools --allowedTools --disallowed-tools --disallowedTools --tools --add-dir --sandbox -s --trust --restricted --continue -c --resume -r --fork-session --from-pr --session-id --name -n --no-session-persistence --cwd -C --cd --profile --settings --setting-sources --bare --safe-mode --debug -d --help -h --version -v --completions --example-config --dump-config'
  elif [[ -z $command ]]; then
    _chanto_offer -W 'exec config login logout logs models providers sessions setup trust'
  fi
}

complete -o filenames -F _chanto chanto
