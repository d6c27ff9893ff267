# Generated from Chanto's flags and commands by `chanto --completions`.
Register-ArgumentCompleter -Native -CommandName chanto -ScriptBlock {
    param($current, $ast, $cursor)
    $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
    $commands = @('exec', 'config', 'login', 'logout', 'logs', 'models', 'providers', 'sessions', 'setup', 'trust')
    $command = $before | Where-Object { $commands -ccontains $_ } | Select-Object -First 1
    $valued = @('--output-format', '--model', '-m', '--provider', '--base-url', '--num-ctx', '--effort', '--fallback-model', '--max-turns', '--system-prompt', '--system-prompt-file', '--append-system-prompt', '--append-system-prompt-file', '--mode', '--permission-mode', '--allowed-tools', '--allowedTools', '--disallowed-tools', '--disallowedTools', '--tools', '--add-dir', '--sandbox', '-s', '--session-id', '--name', '-n', '--cwd', '-C', '--cd', '--profile', '--settings', '--setting-sources', '--completions')
    $flags = @('--print', '-p', '--output-format', '--json', '--include-partial-messages', '--verbose', '--plain', '--inline', '--ax-screen-reader', '--no-animations', '--model', '-m', '--provider', '--base-url', '--num-ctx', '--effort', '--no-think', '--fallback-model', '--max-turns', '--system-prompt', '--system-prompt-file', '--append-system-prompt', '--append-system-prompt-file', '--full-auto', '--mode', '--permission-mode', '--dangerously-skip-permissions', '--yolo', '--allow-dangerously-skip-permissions', '--allowed-tools', '--allowedTools', '--disallowed-tools', '--disallowedTools', '--tools', '--add-dir', '--sandbox', '-s', '--trust', '--restricted', '--continue', '-c', '--resume', '-r', '--fork-session', '--from-pr', '--session-id', '--name', '-n', '--no-session-persistence', '--cwd', '-C', '--cd', '--profile', '--settings', '--setting-sources', '--bare', '--safe-mode', '--debug', '-d', '--help', '-h', '--version', '-v', '--completions', '--example-config', '--dump-config')

    $offered = if ($command -and $command -ne 'exec') { switch -CaseSensitive ($command) {
        'exec' { @() }
        'config' { @('--project', '--local', '--unset') }
        'login' { @('--as', '--with-api-key') }
        'logout' { @('--as') }
        'logs' { @('--tail') }
        'models' { @() }
        'providers' { @() }
        'sessions' { @('delete', 'archive', 'unarchive', '--search', '--all') }
        'setup' { @() }
        'trust' { @('on', 'off') }
    } } elseif ($valued -ccontains $before[-1]) { switch -CaseSensitive ($before[-1]) {
        '--output-format' { @('text', 'json', 'stream-json') }
        '--effort' { @('low', 'medium', 'high', 'xhigh', 'max', 'ultra') }
        '--mode' { @('default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions') }
        '--permission-mode' { @('default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions') }
        '--sandbox' { @('read-only', 'workspace-write', 'danger-full-access') }
        '-s' { @('read-only', 'workspace-write', 'danger-full-access') }
        '--completions' { @('bash', 'zsh', 'fish', 'powershell') }
    } } elseif ($current.StartsWith('-')) { $flags } elseif (-not $command) { $commands }

    $offered | Where-Object { $_ -and $_.StartsWith($current) } | ForEach-Object {
        [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
    }
}
