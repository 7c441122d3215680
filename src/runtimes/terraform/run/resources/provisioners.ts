// Provisioners, as hooks around a step.

import { diagnosticsOf, PlinthError } from "../../../../model/diagnostic.ts";
import type { HookSubject, StepHook } from "../../../../model/step-hook.ts";
import { fromOutputs } from "../../boundary/index.ts";
import type { Provisioner } from "../../config/blocks.ts";
import { positionOf } from "../../syntax/source.ts";
import { DYNAMIC, type TfValue } from "../../values/index.ts";
import { blockValue, type Each } from "../repetition.ts";
import type { TerraformRun } from "../run.ts";
import type { Place } from "../scope.ts";
import { decodeLocalExec, runLocalExec } from "./local-exec.ts";
import type { InstanceSite } from "./site.ts";

export function creationHooks(site: InstanceSite, config: TfValue): StepHook[] | undefined {
  const { module, node, schema } = site.block;
  const provisioners = node.resource.provisioners.filter(({ when }) => when === "create");
  if (provisioners.length === 0) return undefined;
  const placeOf = async (subject: HookSubject): Promise<Place> => {
    const self = fromOutputs(schema, { outputs: subject.new?.outputs ?? {}, complete: true }, config);
    // A provisioner may name its own resource, of which only this instance is certain to exist.
    const get = (address: string): TfValue | undefined =>
      address === node.address
        ? blockValue(node.resource, withUnknownBefore(site.each, self))
        : site.place.values.get(address);
    return { ...site.place, values: { get }, self };
  };
  return [{ when: "after", operation: "create", taints: true, run: runAll(module.run, provisioners, placeOf) }];
}

function withUnknownBefore(each: Each, self: TfValue): (readonly [Each, TfValue])[] {
  const length = typeof each.key === "number" ? each.key : 0;
  return [...Array.from({ length }, (_, key) => [{ key }, DYNAMIC] as const), [each, self]];
}

/** Runs the provisioners in order. */
export function runAll(
  run: TerraformRun,
  provisioners: readonly Provisioner[],
  placeOf: (subject: HookSubject) => Promise<Place>,
): StepHook["run"] {
  return async (subject, context) => {
    const place = await placeOf(subject);
    for (const { body, onFailure, range } of provisioners) {
      const source = positionOf(range);
      const command = await run.evaluate(place, (scope, problems) => decodeLocalExec(body, scope, problems), {
        urn: subject.urn,
      });
      await runLocalExec(command, run, context).catch((error: unknown) => {
        const diagnostics = diagnosticsOf(error, { source });
        if (onFailure === "fail" || context.signal.aborted) throw new PlinthError(diagnostics);
        for (const diagnostic of diagnostics) context.log({ ...diagnostic, severity: "warning" });
      });
    }
  };
}
