import type { YamlFile } from "../../host/yaml-file.ts";
import { type Diagnostic, diagnosticsOf, PlinthError, type SourcePosition } from "../../model/diagnostic.ts";

const MAX_SHOWN = 100;
const SNIPPET_WIDTH = 100;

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
    const start = Math.max(0, column - SNIPPET_WIDTH / 2 - 1) * Number(whole.length > SNIPPET_WIDTH);
    const safe = whole.replace(/(fn::secret["']?:).+/i, "$1 ...").replace(/(https?:\/\/)[^/\s]*@/g, "$1...@");
    const text = safe.slice(start, start + SNIPPET_WIDTH);
    const snippet = `${line} | ${text}\n${" ".repeat(String(line).length)} | ${"^".padStart(column - start)}`;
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

  /** Takes in something thrown. */
  absorb(error: unknown, source: SourcePosition): undefined {
    this.#found.push(...diagnosticsOf(error, { source }));
    return undefined;
  }

  get count(): number {
    return this.#found.length;
  }

  throwIfAny(snippets: Snippets): void {
    if (this.#found.length === 0) return;
    // An alias repeats its anchor's faults.
    const distinct = new Map(this.#found.map((each) => [JSON.stringify([each.source, each.message]), each]));
    const sorted = [...distinct.values()].sort(
      ({ source: a }, { source: b }) => (a?.file ?? "").localeCompare(b?.file ?? "") || (a?.line ?? 0) - (b?.line ?? 0),
    );
    const shown = sorted.slice(0, MAX_SHOWN).map((each) => snippets.attach(each));
    const rest = sorted.length - shown.length;
    throw new PlinthError(rest > 0 ? [...shown, { severity: "error", message: `there are ${rest} more` }] : shown);
  }
}
