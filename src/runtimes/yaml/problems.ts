import type { YamlFile } from "../../host/yaml-file.ts";
import { type Diagnostic, diagnosticsOf, PlinthError, type SourcePosition } from "../../model/diagnostic.ts";
import { snippetOf, sortedForDisplay } from "../problems.ts";

/** The lines of a program's files, for showing where a problem is. */
export class Snippets {
  readonly #lines = new Map<string, readonly string[]>();

  add({ path, text }: YamlFile): void {
    this.#lines.set(path, text.replace(/^\uFEFF/, "").split(/\r\n?|\n/));
  }

  attach(diagnostic: Diagnostic): Diagnostic {
    const { file = "", line = 0, column = 1 } = diagnostic.source ?? {};
    const lines = this.#lines.get(file);
    const whole = lines?.[line - 1];
    // What is marked secret stays off the screen, even though the file holds it in the clear.
    if (!whole || /fn::secret["']?:\s*([|>].*)?$/i.test(lines?.[line - 2] ?? "")) return diagnostic;
    const snippet = snippetOf(whole.replace(/(fn::secret["']?:).+/i, "$1 ..."), { line, column });
    return { ...diagnostic, detail: [snippet, diagnostic.detail].filter(Boolean).join("\n") };
  }
}

/** Collects what is wrong with a program, so that all of it is reported at once. */
export class Problems {
  readonly #found: Diagnostic[];

  constructor(earlier?: Problems) {
    this.#found = earlier ? [...earlier.#found] : [];
  }

  add(source: SourcePosition, message: string, hint?: string): undefined {
    this.#found.push({ severity: "error", message, hint, source });
    return undefined;
  }

  addError(error: unknown, source: SourcePosition): undefined {
    this.#found.push(...diagnosticsOf(error, { source }));
    return undefined;
  }

  get count(): number {
    return this.#found.length;
  }

  throwIfAny(snippets: Snippets): void {
    if (this.#found.length === 0) return;
    throw new PlinthError(sortedForDisplay(this.#found).map((each) => snippets.attach(each)));
  }
}
