import { didYouMean } from "../util/suggest.ts";
import { PlinthError } from "./diagnostic.ts";
import { addressPattern, isNamedByAddress } from "./terraform.ts";
import { parseUrn, type Urn } from "./urn.ts";

const LISTED = 10;

/** A selector in a program's own notation, which may mean many resources as a glob does. */
export interface ProgramSelector {
  takesIn(name: string): boolean;
  /** It names a part of the program, so it is no mistake if that has no resources just now. */
  readonly isDeclared: boolean;
}

/**
 * What a user types to mean resources: a URN, a name that only one resource has, a Terraform address, or a glob. In a
 * glob, `\*` is a star.
 */
export class Selector {
  readonly text: string;
  readonly isGlob: boolean;
  /** It is an error for it to match several resources. */
  readonly meansOne: boolean;
  readonly mayMeanNone: boolean;
  readonly #patterns: { readonly urn: RegExp; readonly name: RegExp } | undefined;
  readonly #address: RegExp | undefined;
  readonly #own: ProgramSelector | undefined;
  readonly #literal: string;

  constructor(text: string, own?: ProgramSelector, { mayBeAddress = true } = {}) {
    const parts = text.split("\\*");
    this.text = text;
    this.#own = own;
    this.#literal = parts.join("*");
    this.#address = mayBeAddress ? addressPattern(this.#literal) : undefined;
    this.isGlob = !own && parts.some((part) => part.includes("*"));
    this.meansOne = !own && !this.isGlob;
    this.mayMeanNone = this.isGlob || own?.isDeclared === true;
    // As in Pulumi, one star stays within a part of a URN and two cross parts. A name has no parts.
    const pattern = (star: string): RegExp => {
      const sources = parts.map((part) =>
        part.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, (stars) => (stars.length > 1 ? ".*" : star)),
      );
      return new RegExp(`^${sources.join("\\*")}$`, "s");
    };
    this.#patterns = this.isGlob ? { urn: pattern("[^:]*"), name: pattern(".*") } : undefined;
  }

  matches(urn: Urn): boolean {
    if (this.#own) return this.#own.takesIn(parseUrn(urn).name);
    if (this.holds(urn)) return true;
    if (this.#patterns) return this.#patterns.urn.test(urn) || this.#patterns.name.test(parseUrn(urn).name);
    return this.isExactly(urn);
  }

  isExactly(urn: Urn): boolean {
    return urn === this.#literal || (urn.endsWith(this.#literal) && parseUrn(urn).name === this.#literal);
  }

  /** What it means among `urns`. A name may hold a star, and an exact URN or name wins over a glob. */
  among(urns: readonly Urn[]): Selector {
    // A component may be named `example.com`, which is also how the addresses of its children start.
    const isName = this.#address && !this.#own && urns.some((urn) => this.isExactly(urn) && !this.holds(urn));
    if (isName) return new Selector(this.#literal.replaceAll("*", "\\*"), undefined, { mayBeAddress: false });
    const isExact = this.isGlob && urns.some((urn) => this.isExactly(urn));
    return isExact ? new Selector(this.#literal.replaceAll("*", "\\*")) : this;
  }

  /** The matches among `urns`. It throws if a plain name means several. */
  tryFind(urns: Iterable<Urn>): Urn[] {
    const all = [...urns];
    const meant = this.among(all);
    const found = [...new Set(all.filter((urn) => meant.matches(urn)))];
    if (found.length > 1 && meant.meansOne && !found.every((urn) => this.holds(urn))) throw this.ambiguous(found);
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
    const found = this.find(urns);
    const exact = found.filter((urn) => this.holds(urn) && this.isExactly(urn));
    const [only, ...others] = exact.length > 0 ? exact : found;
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
      hint: hint ?? "Give a resource's URN, name or address, or a glob.",
    });
  }

  /** Whether it is a Terraform address that takes the resource in, as it may many. */
  holds(urn: Urn): boolean {
    if (!this.#address) return false;
    const { type, name } = parseUrn(urn);
    return isNamedByAddress(type) && this.#address.test(name);
  }
}
