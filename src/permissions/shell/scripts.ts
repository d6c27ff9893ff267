const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/${delimited("/")}/I?)`;
const ADDRESSES = `(?:${ADDRESS}(?: ?, ?${ADDRESS})? *(?:! *)?)?`;
const SUBSTITUTIONS = [..."/|#,:@!%"].map((mark) => {
  const edge = `[${mark}]`;
  return String.raw`s${edge}${delimited(mark)}${edge}(?:\\.|[^\\\n${mark}])*${edge}[gpiI\d]*`;
});
/** One command that neither writes, reads another file nor runs a program. */
const SED_COMMAND = new RegExp(
  String.raw`${ADDRESSES}(?:\{|(?:[pdqQnNPDhHgGxl=}]|${SUBSTITUTIONS.join("|")})(?=[ \t]*(?:[;}\n]|$)))[\s;]*`,
  "y",
);

/** A pattern up to its closing mark. Seds disagree about a mark inside brackets, so none is taken. */
function delimited(mark: string): string {
  const inBrackets = mark === ":" ? String.raw`[^\][\n:]` : String.raw`\[:\w+:\]|[^\][\n${mark}]`;
  return String.raw`(?:\\.|\[(?!\^?\])(?:${inBrackets})+\]|[^\\[\n${mark}])*`;
}

export function sedOnlyPrints(script: string): boolean {
  SED_COMMAND.lastIndex = script.length - script.trimStart().length;
  while (SED_COMMAND.lastIndex < script.length) if (!SED_COMMAND.test(script)) return false;
  return true;
}

export function awkOnlyPrints(script: string): boolean {
  const print = script.indexOf("print");
  if (print >= 0 && script.includes(">", print)) return false;
  return !/system|getline|ARGV|ARGC|ENVIRON|SYMTAB|extension|@|\\\n|(?<!\|)\|(?!\|)/.test(script);
}
