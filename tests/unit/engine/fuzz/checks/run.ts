// What is known about a run that has ended, and what holds for any run.
import assert from "node:assert/strict";
import type { RunResult, Targeting } from "../../../../../src/engine/operations/options.ts";
import type { Urn } from "../../../../../src/model/urn.ts";
import type { ResourceRecord } from "../../../../../src/state/record.ts";
import type { Write } from "../../../../support/model-cloud.ts";
import type { Round } from "../history.ts";
import { nameOf, nodeIdOf } from "../names.ts";
import type { Process } from "../process.ts";
import type { NodeProgram } from "../program.ts";

export interface Observed {
  round: Round;
  /** The round's flags, with URNs for its names. */
  targeting: Targeting;
  program: NodeProgram;
  process: Process;
  before: readonly ResourceRecord[];
  result: RunResult;
  /** What took effect in the cloud. A delete comes with the records of all that it took. */
  writes: (Write & { took: ResourceRecord[] })[];
}

const namesNode = (selectors: readonly string[] | undefined, urn: Urn) =>
  selectors?.some((selector) => nodeIdOf(selector as Urn) === nodeIdOf(urn));

/** Whether the flags certainly select it, whatever depends on what. */
export function isSelected({ target, exclude, excludeDependents }: Targeting, urn: Urn) {
  return (!target || target.includes(urn)) && (!exclude || !(excludeDependents || namesNode(exclude, urn)));
}

export function checkRun({ round, targeting, program, process, result, writes }: Observed) {
  const { target, targetDependents, exclude } = targeting;
  for (const { phase, urn, took } of writes) {
    const what = `${phase} ${nameOf(urn)}`;
    assert(round.operation !== "refresh" && !result.summary.preview, `a run that only looks made a change: ${what}`);
    const targeted = !target || targetDependents || namesNode(target, urn);
    assert(targeted && !exclude?.includes(urn), `a resource that is not targeted was changed: ${what}`);
    for (const record of took.filter(({ protect }) => protect)) {
      // For a replacement it is the program's `protect` that counts.
      const replaced = !round.operation && !isProtected(program, record.urn) && isDeclared(program, record.urn);
      assert(replaced, `a protected resource was deleted: ${nameOf(record.urn)}`);
    }
  }
  if (program.threw || process.failedCalls.some((call) => /^(create|update|plan) /.test(call))) {
    assert.notEqual(result.summary.status, "succeeded", "a failure was not reported");
    const deleted = round.operation === "refresh" ? undefined : result.steps.find(({ op }) => op === "delete");
    assert(!deleted, `a resource was deleted for being absent from a program that failed: ${deleted?.name}`);
  }
  if (process.failedCalls.some((call) => call.startsWith("delete ")))
    assert.notEqual(result.summary.status, "succeeded", "a failed delete was not reported");
}

/** For a remote component's child, the component. */
export const nodeFor = ({ nodes }: NodeProgram, urn: Urn) => nodes.find(({ id }) => nodeIdOf(urn).startsWith(id));

const isDeclared = (program: NodeProgram, urn: Urn) => nodeFor(program, urn) !== undefined;

export const isProtected = (program: NodeProgram, urn: Urn) =>
  nodeFor(program, urn)?.lineage.find(({ options }) => options?.protect !== undefined)?.options?.protect === true;
