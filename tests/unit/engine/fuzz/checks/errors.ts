// Every error of every run has to be one that the history called for. Anything else is a fault of the engine.
import assert from "node:assert/strict";
import type { Diagnostic } from "../../../../../src/model/diagnostic.ts";
import { describeUrn, type Urn } from "../../../../../src/model/urn.ts";
import { Ledger } from "../../../../../src/state/ledger.ts";
import { holdsObject, isCurrent, isDeleted, pendingOperation } from "../../../../../src/state/lifecycle.ts";
import type { ResourceRecord } from "../../../../../src/state/record.ts";
import { type ModelCloud, objectIdOf } from "../../../../support/model-cloud.ts";
import { nameOf, nodeIdOf, urnsOf } from "../names.ts";
import { isProtected, isSelected, nodeFor, type Observed } from "./run.ts";

export interface Circumstances extends Observed {
  cloud: ModelCloud;
  vanished: ReadonlySet<string>;
  /** For a run that was held to a preview, the nodes of which that could not be certain. */
  uncertain?: ReadonlySet<string>;
}

interface Case extends Circumstances {
  message: string;
  /** The resource that the error is about. */
  urn: Urn;
  /** Its records, under any name, from before and after the run. */
  own: ResourceRecord[];
  /** The other resource that the message names, and its records. */
  other: Urn;
  others: ResourceRecord[];
}

/** The first pattern that matches a message says when that error is due. */
export const ERRORS: [name: string, pattern: RegExp, isDue: (c: Case) => unknown][] = [
  [
    "provider fault",
    /the cloud refused to|did not become ready|the provider crashed/,
    (c) => c.process.failedCalls.length,
  ],
  ["program failure", /the program gave up/, (c) => c.program.threw],
  ["kill", /the process was killed/, (c) => c.process.struck === "kill"],
  ["outage", /the backend is down/, (c) => c.process.struck === "outage"],
  ["lost lock", /no longer holds the stack's lock/, (c) => c.process.struck === "pause"],
  [
    "vanished object",
    /does not exist in/,
    (c) => c.vanished.has(c.message.split(" ")[0]!) || c.process.struck === "pause",
  ],

  ["object deleted meanwhile", /there is no object with the ID/, (c) => c.process.struck === "pause"],

  [
    "protected dependent",
    /would also .*is protected/,
    (c) => c.others.some(({ protect }) => protect) && needs(c, c.other, c.urn),
  ],
  [
    "imported dependent",
    /would also .*`import`/,
    (c) => c.others.some(({ importId }) => importId) && needs(c, c.other, c.urn),
  ],
  [
    "interrupted dependent",
    /would also .*interrupted/,
    (c) => c.others.some(pendingOperation) && needs(c, c.other, c.urn),
  ],
  [
    "untargeted dependent",
    /would also .*not targeted/,
    (c) => !isSelected(c.targeting, c.other) && needs(c, c.other, c.urn),
  ],
  ["failed dependent", /would also .*in this run/, (c) => hasOtherProblem(c) && needs(c, c.other, c.urn)],

  ["shared object", /would be deleted along with/, (c) => c.own.some(({ deletedWith }) => deletedWith) && isShared(c)],
  ["unreadable twin", /could not tell if they are one object/, (c) => c.process.failedCalls.length || c.process.struck],
  [
    "traded places",
    /its object is gone, because another/,
    (c) => c.writes.some(({ phase, object }) => phase === "delete" && object?.reportedId),
  ],
  ["protected delete", /is protected, so/, (c) => c.own.some(({ protect }) => protect) && isUnwanted(c)],
  ["protected replacement", /is protected, and/, (c) => isProtected(c.program, c.urn) && c.own.some(holdsObject)],
  [
    "imported replacement",
    /`import` says/,
    (c) => nodeFor(c.program, c.urn)?.existing === "import" && c.own.some(holdsObject),
  ],
  [
    "needed by untargeted",
    /needs it and is not targeted/,
    (c) => c.targeting.target && isUnwanted(c) && needs(c, c.other, c.urn) && stays(c),
  ],
  [
    "needs untargeted",
    /does not exist yet and is not targeted/,
    (c) => !isSelected(c.targeting, c.other) && !exists(c, c.other),
  ],
  [
    "untargeted cycle",
    /still needs it through/,
    (c) => (c.targeting.target || c.targeting.exclude) && needs(c, c.other, c.urn),
  ],
  ["nothing to replace", /--replace names it, but/, (c) => isNamedForReplacement(c)],
  ["unmatched selector", /no resource matches/, (c) => hasUnmatchedSelector(c)],
  ["unreachable object", /does not show the same object/, (c) => !c.round.flags?.providerChange && isOutOfReach(c)],
  [
    "interrupted",
    /interrupted/,
    (c) => c.own.some(pendingOperation) && (!c.cloud.recovers || c.process.failedCalls.length || c.process.struck),
  ],
  ["not approved", /the preview did not show/, (c) => c.round.approval && mayDepart(c)],
  ["not in the plan", /the plan shows|not in the plan/, (c) => c.round.approval === "saved plan" && mayDepart(c)],
];

/** Gives the names of the errors that it found. */
export function checkErrors(circumstances: Circumstances): string[] {
  const { result, process } = circumstances;
  const errors = result.diagnostics.filter(({ severity }) => severity === "error");
  const cancelled = process.stop.signal.aborted;
  assert(cancelled || (result.summary.status === "failed") === errors.length > 0, "the status does not fit the errors");
  return errors.map((error) => {
    const [name, , isDue] = ERRORS.find(([, pattern]) => pattern.test(error.message)) ?? [];
    const text = `${error.message} (${error.urn && nameOf(error.urn)})`;
    assert(name && isDue, `an error is unexpected: ${text}`);
    assert(isDue(caseOf(circumstances, error)), `the error "${name}" was not due: ${text}`);
    return name;
  });
}

function caseOf(circumstances: Circumstances, { message, urn }: Diagnostic): Case {
  const records = [...circumstances.before, ...circumstances.result.records];
  const urns = [...urnsOf(circumstances.program.nodes), ...records.map((record) => record.urn)];
  // The last that it names, since a reason that it quotes comes first. Two URNs may be described alike.
  const named = urns.filter((each) => each !== urn && message.includes(describeUrn(each)));
  const other = named.find((each) => !isSelected(circumstances.targeting, each)) ?? named[0];
  const recordsOf = (subject?: Urn) => records.filter((each) => subject && nodeIdOf(each.urn) === nodeIdOf(subject));
  return { ...circumstances, message, urn: urn!, own: recordsOf(urn), other: other!, others: recordsOf(other) };
}

/** Whether one resource needed the other, however indirectly, before or after the run. */
function needs({ before, result }: Case, dependent: Urn, needed: Urn) {
  return [before, result.records].some((records) => {
    const keysOf = (urn: Urn) => records.filter((each) => nodeIdOf(each.urn) === nodeIdOf(urn)).map(({ key }) => key);
    const reached = new Ledger(records).withDependencies(keysOf(dependent));
    return keysOf(needed).some((key) => reached.has(key));
  });
}

const isDeclared = ({ program }: Case, urn: Urn) =>
  urnsOf(program.nodes).includes(urn) && !program.deferred.has(nodeIdOf(urn));
const isUnwanted = (c: Case) => c.round.operation === "destroy" || !isDeclared(c, c.urn);
const exists = ({ result }: Case, urn: Urn) =>
  result.records.some((each) => each.urn === urn && isCurrent(each) && !isDeleted(each));

const isShared = ({ own, result }: Case) =>
  own.some((record) =>
    result.records.some((other) => other.key !== record.key && objectIdOf(other) === objectIdOf(record)),
  );

const stays = (c: Case) =>
  !isSelected(c.targeting, c.other) ||
  c.others.some((record) => pendingOperation(record) || (record.protect && c.round.flags?.excludeProtected)) ||
  (!c.round.operation && nodeFor(c.program, c.other));

/** A dependent cannot be made again once its own step has failed or been skipped. */
const hasOtherProblem = ({ result, message, before, targeting }: Case) =>
  result.diagnostics.some((each) => each.severity === "error" && each.message !== message) ||
  before.some(pendingOperation) ||
  targeting.target ||
  targeting.exclude;

function isNamedForReplacement({ targeting, urn, program }: Case) {
  const hasNoObject = !/^[tof]|child/.test(nodeIdOf(urn)) || nodeFor(program, urn)?.existing === "id";
  return targeting.replace?.includes(urn) && (hasNoObject || !isSelected(targeting, urn));
}

function hasUnmatchedSelector(c: Case) {
  const { target = [], exclude = [], replace = [] } = c.targeting;
  const unmatched = ([...target, ...exclude, ...replace] as Urn[]).filter(
    (urn) => !c.before.some((record) => record.urn === urn) && !isDeclared(c, urn),
  );
  return unmatched.some((urn) => c.message.includes(urn));
}

/** Its object is gone, or is in another region than that of a provider which the run has. */
function isOutOfReach({ own, result, cloud }: Case) {
  const regions = result.records.filter(({ kind }) => kind === "provider").map(({ inputs }) => inputs.region ?? "home");
  return own.some((record) => regions.some((region) => cloud.objects.get(objectIdOf(record) ?? "")?.region !== region));
}

/** A default provider is declared on first need, which may be that of a node which the preview did not come to. */
const mayDepart = ({ round, uncertain, urn }: Case) =>
  uncertain &&
  (round.editedTo || uncertain.has(nodeIdOf(urn)) || (uncertain.size > 0 && nameOf(urn).startsWith("default")));
