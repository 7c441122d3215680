import type { SourcePosition } from "../../../model/diagnostic.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Body } from "../syntax/body.ts";
import { Problems } from "../syntax/problems.ts";
import { positionOf } from "../syntax/source.ts";
import { objectValue, type TfValue } from "../values/index.ts";
import { StaticScope } from "./static-scope.ts";
import type { Configuration } from "./tree.ts";

export interface BackendSettings {
  /** `cloud` for a `cloud` block. */
  readonly type: string;
  /** A nested block is an object. */
  readonly settings: ReadonlyMap<string, TfValue>;
  readonly source: SourcePosition;
}

/** The root module's `backend` block, evaluated. `undefined` if it has none. */
export function backendSettings({
  root,
  context,
}: Pick<Configuration, "root" | "context">): BackendSettings | undefined {
  const { backend } = root.module;
  if (!backend) return undefined;
  const [scope, problems] = [new StaticScope(root, context), new Problems()];
  const read = (body: Body): Map<string, TfValue> => {
    const settings = new Map<string, TfValue>();
    body.visit({
      attribute: ({ name, expression }) => settings.set(name, evaluate(expression, scope, problems)),
      block: (block) => settings.set(block.type, objectValue(read(block.body))),
    });
    return settings;
  };
  const settings = read(backend.body);
  problems.throwIfAny();
  return { type: backend.type, settings, source: positionOf(backend.range) };
}
