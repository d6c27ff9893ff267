// Shiki's own modules for C++ and Ruby bring in a grammar for GLSL, which has no licence and so cannot be shipped.
import type { LanguageRegistration } from "shiki/core";

export interface Grammars {
  default: LanguageRegistration[];
}

async function joined(...modules: Promise<{ default: unknown }>[]): Promise<Grammars> {
  return { default: (await Promise.all(modules)).flatMap((one) => one.default as LanguageRegistration[]) };
}

export function cpp(): Promise<Grammars> {
  return joined(
    import("shiki/langs/regexp.mjs"),
    import("tm-grammars/grammars/cpp-macro.json"),
    import("tm-grammars/grammars/cpp.json"),
  );
}

/** With the languages that a here-document can be in. */
export function ruby(): Promise<Grammars> {
  return joined(
    import("shiki/langs/html.mjs"),
    import("shiki/langs/haml.mjs"),
    import("shiki/langs/xml.mjs"),
    import("shiki/langs/sql.mjs"),
    import("shiki/langs/graphql.mjs"),
    import("shiki/langs/c.mjs"),
    import("shiki/langs/shellscript.mjs"),
    import("shiki/langs/lua.mjs"),
    import("shiki/langs/yaml.mjs"),
    cpp(),
    import("tm-grammars/grammars/ruby.json"),
  );
}
