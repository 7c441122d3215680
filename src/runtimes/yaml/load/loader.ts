import { realpath } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { unlessMissing } from "../../../host/files.ts";
import type { GitHost } from "../../../host/git.ts";
import { readYamlFile, type YamlFile, type YamlNode } from "../../../host/yaml-file.ts";
import { PlinthError } from "../../../model/diagnostic.ts";
import { isProviderType, packageOf } from "../../../model/urn.ts";
import { didYouMean } from "../../../util/suggest.ts";
import { MAX_INSTANCES, MAX_MODULE_DEPTH, TOO_MANY_INSTANCES } from "../limits.ts";
import { Problems, Snippets } from "../problems.ts";
import { type BodyContext, type ParsedBody, parseBody } from "../syntax/body.ts";
import { entriesOf } from "../syntax/fields.ts";
import { type Body, type Call, type Expr, isInstantiable, type ModuleOrigin, slotPackage } from "../syntax/tree.ts";

export const MODULE_FILE = "module.yaml";

interface Size {
  readonly instances: number;
  readonly depth: number;
}

/** Reads a program's files and the modules that they call, each once. It starts no provider. */
export class Loader {
  readonly problems = new Problems();
  readonly snippets = new Snippets();
  readonly #host: GitHost;
  readonly #modules = new Map<string, Body>();
  readonly #sizes = new Map<Body, Size>();
  /** Something is wrong with how modules fit together, so nothing more can be checked. */
  #broken = false;

  constructor(host: GitHost) {
    this.#host = host;
  }

  parse(file: YamlFile, context: Omit<BodyContext, "problems">): ParsedBody {
    this.snippets.add(file);
    return this.#parse(file.root, context);
  }

  /** Parses the `components` of some files, by token, and turns each use of one, there or in `user`, into a call. */
  components(packageName: string, sections: readonly (YamlNode | undefined)[], user: Body): Map<string, Body> {
    const components = new Map<string, Body>();
    for (const { key, value } of sections.flatMap((section) => entriesOf(section, "`components`", this.problems))) {
      const token = `${packageName}:index:${key.text}`;
      if (components.has(token)) this.problems.add(key.source, `the component "${key.text}" is declared twice`);
      components.set(token, this.#parse(value, { kind: "component", directory: user.directory }).body);
    }
    for (const { declarations } of [user, ...components.values()]) {
      for (const resource of declarations.values()) {
        if (resource.kind !== "resource" || resource.id) continue;
        const type = resource.type.replace(/^([^:]+):([^:]+)$/, "$1:index:$2");
        const body = components.get(type);
        if (body) declarations.set(resource.key, { ...resource, kind: "call", type, body, providers: new Map() });
      }
    }
    return components;
  }

  async module(directory: string): Promise<Body> {
    const path = await unlessMissing(realpath(join(directory, MODULE_FILE))).catch(() => undefined);
    const known = path && this.#modules.get(path);
    if (known) return known;
    const file = path && (await readYamlFile(path));
    if (!file) throw new PlinthError(`there is no ${MODULE_FILE} in ${directory}`);
    const { body } = this.parse(file, { kind: "module", directory: dirname(file.path) });
    this.#modules.set(file.path, body);
    return body;
  }

  /** Loads everything that these bodies call. It throws if the modules do not fit together. */
  async link(bodies: Iterable<Body>): Promise<void> {
    for (const body of bodies) await this.#link(body, [{ body, label: labelOf(body) }]);
    if (this.#broken) this.problems.throwIfAny(this.snippets);
  }

  #parse(node: YamlNode, context: Omit<BodyContext, "problems">): ParsedBody {
    const parsed = parseBody(node, { ...context, problems: this.problems });
    this.#broken ||= parsed.misnamedSlot;
    return parsed;
  }

  async #link(body: Body, chain: readonly { body: Body; label: string }[]): Promise<Size> {
    const known = this.#sizes.get(body);
    if (known) return known;
    const size = { instances: 0, depth: 0 };
    for (const call of [...body.declarations.values()].filter(isInstantiable)) {
      size.instances++;
      if (call.kind !== "call") continue;
      try {
        const callee = call.body ?? (call.origin && (await this.module(await this.#folderOf(call.origin, body))));
        if (!callee) continue;
        const longer = [...chain, { body: callee, label: call.origin ? labelOf(callee) : call.type }];
        const first = chain.findIndex((link) => link.body === callee);
        if (first >= 0) {
          const cycle = [longer.at(-1), ...longer.slice(first + 1)].map((link) => link?.label);
          throw new PlinthError(`a ${callee.kind} includes itself: ${cycle.join(" -> ")}`);
        }
        const inner = chain.length > MAX_MODULE_DEPTH ? undefined : await this.#link(callee, longer);
        if (!inner || chain.length + inner.depth > MAX_MODULE_DEPTH)
          throw new PlinthError(`modules are nested more than ${MAX_MODULE_DEPTH} levels deep`);
        if (size.instances + inner.instances > MAX_INSTANCES) throw new PlinthError(TOO_MANY_INSTANCES);
        call.body = callee;
        size.instances += inner.instances;
        size.depth = Math.max(size.depth, inner.depth + 1);
        if (checkSlots(call, callee, body, this.problems)) continue;
      } catch (error) {
        this.problems.addError(error, call.origin?.source ?? call.source);
      }
      this.#broken = true;
    }
    this.#sizes.set(body, size);
    return size;
  }

  async #folderOf({ address, version }: ModuleOrigin, caller: Body): Promise<string> {
    if (!/^(\.\.?(\/|$)|\/)/.test(address))
      return (await import("../../../host/git.ts")).gitModule(address, version, this.#host);
    if (version !== undefined) throw new PlinthError("`version` is for a module from git, and this one is a folder");
    return resolve(caller.directory, address);
  }
}

const labelOf = ({ directory }: Body): string => basename(directory);

/** Whether a call passes exactly the slots that its module needs, each a provider of the right package. */
function checkSlots(call: Call, callee: Body, caller: Body, problems: Problems): boolean {
  const before = problems.count;
  for (const slot of callee.slots.filter((each) => !call.providers.has(each))) {
    const hint = `Named slots are never inherited. Add it to the call: providers: { ${slot}: "\${PROVIDER}" }`;
    problems.add(call.source, `the module "${call.key}" needs the provider slot "${slot}"`, hint);
  }
  for (const [slot, given] of call.providers) {
    const found = packageGiven(given, caller);
    if (slot.includes(".") && !callee.slots.includes(slot)) {
      const hint = didYouMean(slot, callee.slots) ?? `Its slots are: ${callee.slots.join(", ") || "none"}.`;
      problems.add(given.source, `the module "${call.key}" has no provider slot "${slot}"`, hint);
    } else if (found !== undefined && found !== slotPackage(slot)) {
      problems.add(given.source, `"${slot}" is given a provider of the package "${found}"`, didYouMean(slot, [found]));
    }
  }
  return problems.count === before;
}

/** As far as it can be told without evaluating anything. */
function packageGiven(expr: Expr, caller: Body): string | undefined {
  if (expr.kind === "slot") return slotPackage(expr.slot);
  const named = expr.kind === "reference" ? caller.declarations.get(expr.root) : undefined;
  return named?.kind === "resource" && isProviderType(named.type) ? packageOf(named.type) : undefined;
}
