import type { Attribute, Block, Body } from "./body.ts";
import { withinDepth } from "./children.ts";
import { expression } from "./expression-parser.ts";
import { NativeBody } from "./native-body.ts";
import type { Problems } from "./problems.ts";
import { type Scanner, SyntaxFailure } from "./scanner.ts";
import { between, placeOf, type Range } from "./source.ts";
import { parseQuoted } from "./template-parser.ts";

const MAX_FAILURES = 20;
const TOP_LEVEL_BLOCK = /\n[a-z_]+(?:[ \t]+"[^"\n]*"){0,2}[ \t]*\{/g;

/** After a syntax error, it goes on from the next line that opens a block at the margin. */
export function parseNativeFile(scanner: Scanner, problems: Problems): Body {
  const file = new BodyParser(scanner, problems);
  for (let failures = 0; failures < MAX_FAILURES; failures++) {
    try {
      while (scanner.peek() !== "") if (!scanner.accept("\n")) file.item();
      break;
    } catch (failure) {
      if (!(failure instanceof SyntaxFailure)) throw failure;
      problems.addAll([failure.problem]);
      TOP_LEVEL_BLOCK.lastIndex = scanner.position;
      scanner.position = TOP_LEVEL_BLOCK.exec(scanner.text)?.index ?? scanner.text.length;
      scanner.depth = 0;
      scanner.skipsNewlines = false;
    }
  }
  return file.finish(scanner.range(0, 0));
}

class BodyParser {
  readonly #scanner: Scanner;
  readonly #problems: Problems;
  readonly #attributes = new Map<string, Attribute>();
  readonly #blocks: Block[] = [];

  constructor(scanner: Scanner, problems: Problems) {
    this.#scanner = scanner;
    this.#problems = problems;
  }

  finish(range: Range): Body {
    return new NativeBody(range, this.#attributes, this.#blocks);
  }

  /** An attribute or a block, and the end of its line. */
  item(): void {
    const scanner = this.#scanner;
    const [name, range] = this.#name();
    if (scanner.accept("=")) this.#attribute(name, range);
    else this.#block(name, range);
    if (scanner.peek() === "" || scanner.accept("\n")) return;
    scanner.unexpected("the end of the line", "Each argument and block goes on a line of its own, with no comma.");
  }

  #name(): [string, Range] {
    const scanner = this.#scanner;
    const start = scanner.start();
    const hint = scanner.sees('"') ? "Write the name without quotes." : undefined;
    return [scanner.identifier() ?? scanner.unexpected("an argument or a block", hint), scanner.range(start)];
  }

  #attribute(name: string, range: Range): void {
    const attribute = { name, range, expression: withinDepth(expression(this.#scanner)) };
    const earlier = this.#attributes.get(name);
    if (earlier)
      this.#problems.add(range, `duplicate argument "${name}"`, `It is also set at ${placeOf(earlier.range)}.`);
    else this.#attributes.set(name, attribute);
  }

  #block(type: string, typeRange: Range): void {
    const scanner = this.#scanner;
    const [labels, labelRanges]: [string[], Range[]] = [[], []];
    while (!scanner.accept("{")) {
      const start = scanner.position;
      labels.push(this.#label(labels.length === 0 ? '"=" for an argument, or "{" for a block' : '"{"'));
      labelRanges.push(scanner.range(start));
    }
    const range = between(typeRange, labelRanges.at(-1) ?? typeRange);
    const inner = new BodyParser(scanner, this.#problems);
    const outer = scanner.enter();
    if (scanner.sees("\n") || scanner.sees("}") || scanner.peek() === "") inner.#lines(range);
    else inner.#singleLine();
    scanner.leave(outer);
    this.#blocks.push({ type, labels, labelRanges, range, body: inner.finish(range) });
  }

  #label(expected: string): string {
    const scanner = this.#scanner;
    if (!scanner.sees('"')) return scanner.identifier() ?? scanner.unexpected(expected);
    const label = parseQuoted(scanner, expression);
    return label.kind === "literal" ? String(label.value) : scanner.fail(label.range, "a label cannot be a template");
  }

  #lines(header: Range): void {
    const scanner = this.#scanner;
    while (!scanner.accept("}")) {
      if (scanner.peek() === "") scanner.fail(header, 'this block has no closing "}"');
      if (!scanner.accept("\n")) this.item();
    }
  }

  #singleLine(): void {
    const scanner = this.#scanner;
    const hint = "A block on one line holds one argument. For more, start a new line after the opening brace.";
    const [name, range] = this.#name();
    if (!scanner.accept("=")) scanner.unexpected('"="', hint);
    this.#attribute(name, range);
    if (!scanner.accept("}")) scanner.unexpected('"}"', hint);
  }
}
