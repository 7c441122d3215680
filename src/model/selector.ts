import { didYouMean } from "../util/suggest.ts";
import { PlinthError } from "./diagnostic.ts";
import { parseUrn, type Urn } from "./urn.ts";

const LISTED = 10;

/** What a user types to mean resources: a URN, a name that only one resource has, or a glob. */
export class Selector {
  readonly text: string;
  readonly isGlob: boolean;
  /** It is an error for it to match several resources. */
  readonly meansOne: boolean;
  readonly #patterns: { readonly urn: RegExp; readonly name: RegExp } | undefined;
  readonly #takesIn: ((name: string) => boolean) | undefined;

  /** `takesIn` is for a text in a program's own notation, which may mean many resources as a glob does. */
  constructor(text: string, takesIn?: (name: string) => boolean) {
    this.#takesIn = takesIn;
    this.text = text;
    this.isGlob = !takesIn && text.includes("*");
    this.meansOne = !takesIn && !this.isGlob;
    // As in Pulumi, one star stays within a part of a URN and two cross parts. A name has no parts.
    const pattern = (star: string): RegExp => {
      const source = text
        .replace(/[\\^$.+?()[\]{}|]/g, "\\$&")
        .replace(/\*+/g, (stars) => (stars.length > 1 ? ".*" : star));
      return new RegExp(`^${source}$`, "s");
    };
    this.#patterns = this.isGlob ? { urn: pattern("[^:]*"), name: pattern(".*") } : undefined;
  }

  matches(urn: Urn): boolean {
    if (this.#takesIn) return this.#takesIn(parseUrn(urn).name);
    if (this.#patterns) return this.#patterns.urn.test(urn) || this.#patterns.name.test(parseUrn(urn).name);
    return urn === this.text || (urn.endsWith(this.text) && parseUrn(urn).name === this.text);
  }

  /** The matches among `urns`. It throws if a plain name means several. */
  tryFind(urns: Iterable<Urn>): Urn[] {
    const found = [...new Set([...urns].filter((urn) => this.matches(urn)))];
    if (found.length > 1 && this.meansOne) throw this.ambiguous(found);
    return found;
  }

  /** At least one match. */
  find(urns: Iterable<Urn>): Urn[] {
    const all = [...urns];
    const found = this.tryFind(all);
    if (found.length === 0) throw this.unmatched(all);
    return found;
  }

  /** Exactly one match. */
  findOne(urns: Iterable<Urn>): Urn {
    const [only, ...others] = this.find(urns);
    if (only === undefined || others.length > 0) throw this.ambiguous(only ? [only, ...others] : []);
    return only;
  }

  ambiguous(found: readonly Urn[]): PlinthError {
    return new PlinthError(`${JSON.stringify(this.text)} matches ${found.length} resources`, {
      detail: [...found.slice(0, LISTED), ...(found.length > LISTED ? ["..."] : [])].join("\n"),
      hint: "Give the URN of the one you mean.",
    });
  }

  unmatched(urns: readonly Urn[]): PlinthError {
    const name = this.text.slice(this.text.lastIndexOf(":") + 1);
    const hint = didYouMean(
      name,
      urns.map((urn) => parseUrn(urn).name),
    );
    return new PlinthError(`no resource matches ${JSON.stringify(this.text)}`, {
      hint: hint ?? "Give a resource's URN or name, or a glob.",
    });
  }
}
