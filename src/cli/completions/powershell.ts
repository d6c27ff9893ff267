import { HEADER, needsValue, type Script, spellings } from "./script.ts";

const text = (value: string): string => `'${value.replaceAll("'", "''")}'`;
const list = (values: readonly string[]): string => `@(${values.map(text).join(", ")})`;
const cases = (rows: [string, readonly string[]][]): string =>
  rows.map(([word, offered]) => `        ${text(word)} { ${list(offered)} }`).join("\n");

// A hash table would not do: its keys ignore case, and -c is not -C.
export const powershell: Script = (flags, commands) => {
  const valued = flags.filter(needsValue);
  return `${HEADER}
Register-ArgumentCompleter -Native -CommandName chanto -ScriptBlock {
    param($current, $ast, $cursor)
    $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { "$_" })
    $commands = ${list(commands.map(({ name }) => name))}
    $command = $before | Where-Object { $commands -ccontains $_ } | Select-Object -First 1
    $valued = ${list(valued.flatMap(spellings))}
    $flags = ${list(flags.flatMap(spellings))}

    $offered = if ($command -and $command -ne 'exec') { switch -CaseSensitive ($command) {
${cases(commands.map(({ name, words }) => [name, words]))}
    } } elseif ($valued -ccontains $before[-1]) { switch -CaseSensitive ($before[-1]) {
${cases(valued.flatMap((flag) => (flag.choices ? spellings(flag).map((spelling): [string, readonly string[]] => [spelling, flag.choices ?? []]) : [])))}
    } } elseif ($current.StartsWith('-')) { $flags } elseif (-not $command) { $commands }

    $offered | Where-Object { $_ -and $_.StartsWith($current) } | ForEach-Object {
        [System.Management.Automation.CompletionResult]::new($_, $_, 'ParameterValue', $_)
    }
}
`;
};
