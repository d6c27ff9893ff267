import type { LanguageRegistration } from "shiki/core";
import regexp from "shiki/langs/regexp.mjs";
import cpp from "tm-grammars/grammars/cpp.json";
import macros from "tm-grammars/grammars/cpp-macro.json";

/** Shiki's own module for C++ brings in a grammar for GLSL, which has no licence and so cannot be shipped. */
export const grammars = [...regexp, macros, cpp] as LanguageRegistration[];
