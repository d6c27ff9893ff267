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
      --output-format|--input-format|--json-schema|--model|-m|--provider|--base-url|--num-ctx|--effort|--betas|--fallback-model|--max-turns|--max-cost|--max-budget-usd|--system-prompt|--system-prompt-file|--append-system-prompt|--append-system-prompt-file|--mode|--permission-mode|--allowed-tools|--allowedTools|--disallowed-tools|--disallowedTools|--tools|--add-dir|--sandbox|-s|--resume-session-at|--session-id|--name|-n|--cwd|-C|--cd|--profile|--settings|--setting-sources|--mcp-config|--plugin-dir|--agent|--agents|--permission-prompt-tool|--permission-prompts|--max-thinking-tokens|--thinking|--thinking-display|--managed-settings|--initialize-fields|--host|--port|--allow-host|--completions)
        [[ ${COMP_WORDS[index + 1]} == = ]] && ((index++))
        ((index++)) ;;
      -*) ;;
      *) command=${COMP_WORDS[index]}; break ;;
    esac
  done
  case $command in
    acp) return ;;
    attach) return ;;
    bg) return ;;
    check-extensions) return ;;
    config) _chanto_offer -W '--project --local --unset'; return ;;
    customize) return ;;
    daemon) _chanto_offer -W 'start stop status'; return ;;
    diagnostics) _chanto_offer -W 'on off status'; return ;;
    doctor) _chanto_offer -W '--json'; return ;;
    goal) _chanto_offer -W '--bg status pause stop resume list'; return ;;
    import-session) return ;;
    insights) _chanto_offer -W '--last --session'; return ;;
    login) _chanto_offer -W '--as --with-api-key'; return ;;
    logout) _chanto_offer -W '--as'; return ;;
    logs) _chanto_offer -W '--tail'; return ;;
    mcp) _chanto_offer -W 'list get add add-json remove reconnect enable disable login logout'; return ;;
    memory) _chanto_offer -W 'list show rm undo'; return ;;
    models) return ;;
    plugin) _chanto_offer -W 'list install uninstall enable disable marketplace'; return ;;
    providers) return ;;
    runner) _chanto_offer -W 'status enable disable trigger token logs --once --dry-run'; return ;;
    runs) _chanto_offer -W 'show attach apply --pr stop resume rm'; return ;;
    serve) return ;;
    sessions) _chanto_offer -W 'delete archive unarchive --search --all'; return ;;
    setup) return ;;
    share) _chanto_offer -W '--no-tool-output --gist'; return ;;
    team) _chanto_offer -W '--agents list show stop resume apply'; return ;;
    trust) _chanto_offer -W 'on off'; return ;;
    upgrade) _chanto_offer -W '--check --yes'; return ;;
    web) return ;;
  esac

  case $previous in
    --output-format) _chanto_offer -W 'text json stream-json'; return ;;
    --input-format) _chanto_offer -W 'text stream-json'; return ;;
    --json-schema) return ;;
    --model|-m) return ;;
    --provider) return ;;
    --base-url) return ;;
    --num-ctx) return ;;
    --effort) _chanto_offer -W 'low medium high xhigh max ultra'; return ;;
    --betas) return ;;
    --fallback-model) return ;;
    --max-turns) return ;;
    --max-cost|--max-budget-usd) return ;;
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
    --resume-session-at) return ;;
    --session-id) return ;;
    --name|-n) return ;;
    --cwd|-C|--cd) _chanto_offer -d; return ;;
    --profile) return ;;
    --settings) _chanto_offer -f; return ;;
    --setting-sources) return ;;
    --mcp-config) _chanto_offer -f; return ;;
    --plugin-dir) _chanto_offer -d; return ;;
    --agent) return ;;
    --agents) _chanto_offer -f; return ;;
    --permission-prompt-tool) return ;;
    --permission-prompts) _chanto_offer -W 'host none'; return ;;
    --max-thinking-tokens) return ;;
    --thinking) _chanto_offer -W 'adaptive enabled disabled'; return ;;
    --thinking-display) _chanto_offer -W 'summarized omitted'; return ;;
    --managed-settings) return ;;
    --initialize-fields) return ;;
    --host) return ;;
    --port) return ;;
    --allow-host) return ;;
    --completions) _chanto_offer -W 'bash zsh fish powershell'; return ;;
  esac
  if [[ $current == -* ]]; then
    _chanto_offer -W '--print -p --output-format --input-format --json-schema --json --include-partial-messages --include-hook-events --replay-user-messages --verbose --plain --inline --ax-screen-reader --no-animations --model -m --provider --base-url --num-ctx --effort --no-think --betas --fallback-model --max-turns --max-cost --max-budget-usd --system-prompt --system-prompt-file --append-system-prompt --append-system-prompt-file --full-auto --mode --permission-mode --dangerously-skip-permissions --yolo --allow-dangerously-skip-permissions --allowed-tools --allowedTools --disallowed-tools --disallowedTools --tools --add-dir --sandbox -s --quiet --trust --restricted --continue -c --resume -r --resume-session-at --fork-session --from-pr --session-id --name -n --worktree -w --bg --background --no-session-persistence --cwd -C --cd --profile --settings --setting-sources --mcp-config --strict-mcp-config --plugin-dir --agent --agents --init --init-only --maintenance --verify --verify-full --no-verify --outcome --no-lessons --ide --bare --safe-mode --debug -d --permission-prompt-tool --permission-prompts --max-thinking-tokens --thinking --thinking-display --managed-settings --await-initialize --initialize-fields --host --port --allow-host --runs --no-open --help -h --version -v --completions --example-config --dump-config'
  elif [[ -z $command ]]; then
    _chanto_offer -W 'exec acp attach bg check-extensions config customize daemon diagnostics doctor goal import-session insights login logout logs mcp memory models plugin providers runner runs serve sessions setup share team trust upgrade web'
  fi
}

complete -o filenames -F _chanto chanto
