# Generated from Chanto's flags and commands by `chanto --completions`.
Register-ArgumentCompleter -Native -CommandName chanto -ScriptBlock {
    param($current, $ast, $cursor)
    $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
    $commands = @('exec', 'acp', 'attach', 'bg', 'check-extensions', 'config', 'customize', 'daemon', 'diagnostics', 'doctor', 'goal', 'import-session', 'insights', 'login', 'logout', 'logs', 'mcp', 'memory', 'models', 'plugin', 'providers', 'runner', 'runs', 'serve', 'sessions', 'setup', 'share', 'team', 'trust', 'upgrade', 'web')
    $command = $before | Where-Object { $commands -ccontains $_ } | Select-Object -First 1
    $valued = @('--output-format', '--input-format', '--json-schema', '--model', '-m', '--provider', '--base-url', '--num-ctx', '--effort', '--betas', '--fallback-model', '--max-turns', '--max-cost', '--max-budget-usd', '--system-prompt', '--system-prompt-file', '--append-system-prompt', '--append-system-prompt-file', '--mode', '--permission-mode', '--allowed-tools', '--allowedTools', '--disallowed-tools', '--disallowedTools', '--tools', '--add-dir', '--sandbox', '-s', '--resume-session-at', '--session-id', '--name', '-n', '--cwd', '-C', '--cd', '--profile', '--settings', '--setting-sources', '--mcp-config', '--plugin-dir', '--agent', '--agents', '--permission-prompt-tool', '--permission-prompts', '--max-thinking-tokens', '--thinking', '--thinking-display', '--managed-settings', '--initialize-fields', '--host', '--port', '--allow-host', '--completions')
    $flags = @('--print', '-p', '--output-format', '--input-format', '--json-schema', '--json', '--include-partial-messages', '--include-hook-events', '--replay-user-messages', '--verbose', '--plain', '--inline', '--ax-screen-reader', '--no-animations', '--model', '-m', '--provider', '--base-url', '--num-ctx', '--effort', '--no-think', '--betas', '--fallback-model', '--max-turns', '--max-cost', '--max-budget-usd', '--system-prompt', '--system-prompt-file', '--append-system-prompt', '--append-system-prompt-file', '--full-auto', '--mode', '--permission-mode', '--dangerously-skip-permissions', '--yolo', '--allow-dangerously-skip-permissions', '--allowed-tools', '--allowedTools', '--disallowed-tools', '--disallowedTools', '--tools', '--add-dir', '--sandbox', '-s', '--quiet', '--trust', '--restricted', '--continue', '-c', '--resume', '-r', '--resume-session-at', '--fork-session', '--from-pr', '--session-id', '--name', '-n', '--worktree', '-w', '--bg', '--background', '--no-session-persistence', '--cwd', '-C', '--cd', '--profile', '--settings', '--setting-sources', '--mcp-config', '--strict-mcp-config', '--plugin-dir', '--agent', '--agents', '--init', '--init-only', '--maintenance', '--verify', '--verify-full', '--no-verify', '--outcome', '--no-lessons', '--ide', '--bare', '--safe-mode', '--debug', '-d', '--permission-prompt-tool', '--permission-prompts', '--max-thinking-tokens', '--thinking', '--thinking-display', '--managed-settings', '--await-initialize', '--initialize-fields', '--host', '--port', '--allow-host', '--runs', '--no-open', '--help', '-h', '--version', '-v', '--completions', '--example-config', '--dump-config')

    $offered = if ($command -and $command -ne 'exec') { switch -CaseSensitive ($command) {
        'exec' { @() }
        'acp' { @() }
        'attach' { @() }
        'bg' { @() }
        'check-extensions' { @() }
        'config' { @('--project', '--local', '--unset') }
        'customize' { @() }
        'daemon' { @('start', 'stop', 'status') }
        'diagnostics' { @('on', 'off', 'status') }
        'doctor' { @('--json') }
        'goal' { @('--bg', 'status', 'pause', 'stop', 'resume', 'list') }
        'import-session' { @() }
        'insights' { @('--last', '--session') }
        'login' { @('--as', '--with-api-key') }
        'logout' { @('--as') }
        'logs' { @('--tail') }
        'mcp' { @('list', 'get', 'add', 'add-json', 'remove', 'reconnect', 'enable', 'disable', 'login', 'logout') }
        'memory' { @('list', 'show', 'rm', 'undo') }
        'models' { @() }
        'plugin' { @('list', 'install', 'uninstall', 'enable', 'disable', 'marketplace') }
        'providers' { @() }
        'runner' { @('status', 'enable', 'disable', 'trigger', 'token', 'logs', '--once', '--dry-run') }
        'runs' { @('show', 'attach', 'apply', '--pr', 'stop', 'resume', 'rm') }
        'serve' { @() }
        'sessions' { @('delete', 'archive', 'unarchive', '--search', '--all') }
        'setup' { @() }
        'share' { @('--no-tool-output', '--gist') }
        'team' { @('--agents', 'list', 'show', 'stop', 'resume', 'apply') }
        'trust' { @('on', 'off') }
        'upgrade' { @('--check', '--yes') }
        'web' { @() }
    } } elseif ($valued -ccontains $before[-1]) { switch -CaseSensitive ($before[-1]) {
        '--output-format' { @('text', 'json', 'stream-json') }
        '--input-format' { @('text', 'stream-json') }
        '--effort' { @('low', 'medium', 'high', 'xhigh', 'max', 'ultra') }
        '--mode' { @('default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions') }
        '--permission-mode' { @('default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions') }
        '--sandbox' { @('read-only', 'workspace-write', 'danger-full-access') }
        '-s' { @('read-only', 'workspace-write', 'danger-full-access') }
        '--permission-prompts' { @('host', 'none') }
        '--thinking' { @('adaptive', 'enabled', 'disabled') }
        '--thinking-display' { @('summarized', 'omitted') }
        '--completions' { @('bash', 'zsh', 'fish', 'powershell') }
    } } elseif ($current.StartsWith('-')) { $flags } elseif (-not $command) { $commands }

    $offered | Where-Object { $_ -and $_.StartsWith($current) } | ForEach-Object {
        [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
    }
}
