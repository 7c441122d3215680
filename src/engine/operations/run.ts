import { hash, randomBytes } from "node:crypto";
import { stackUrn } from "../../model/urn.ts";
import { Ledger } from "../../state/ledger.ts";
import { Limiter } from "../../util/limiter.ts";
import { RunJournal } from "../apply/journal.ts";
import { NamedHooks } from "../apply/named-hooks.ts";
import { Findings } from "../approval/findings.ts";
import { Guard } from "../approval/guard.ts";
import { readAutonaming } from "../plan/autonaming.ts";
import { DeletionRules } from "../plan/deletion-rules.ts";
import type { RunContext } from "../program/resource-steps.ts";
import { ProviderAccess } from "../providers/access.ts";
import { ProviderCalls } from "../providers/calls.ts";
import { Redactor } from "../report/redactor.ts";
import { Reporter } from "../report/reporter.ts";
import { RunStatus } from "../report/run-status.ts";
import type { RunOptions } from "./options.ts";

/** The collaborators of one run. Only operations see it whole: each folder below names the part that it needs. */
export interface Run extends RunContext {
  readonly options: RunOptions;
  readonly seed: string;
}

export function newRun(options: RunOptions, redactor: Redactor = new Redactor()): Run {
  const { journal, records, approval, showSecrets, onEvent, askSettings, providerChange } = options;
  const preview = journal === undefined;
  const narrowed = { target: options.targetDependents ? undefined : options.target, exclude: options.exclude };
  const info = { ...options.info, ...narrowed, preview, stackUrn: stackUrn(options.info.stack, options.info.project) };
  const seed = approval?.plan.seed ?? randomBytes(32).toString("hex");
  const ledger = new Ledger(records, journal && ((entry) => journal.append(entry)));
  const initial = new Map(records.map((record) => [record.key, record]));
  const report = new Reporter({ ledger, redactor, showSecrets, onEvent });
  // A preview goes on after a failure, to show every problem at once.
  // So does an update that deletes first, since one failure must not keep all else that it deleted from coming back.
  const goesOn = options.continueOnError ?? options.task.program?.plansAhead;
  const status = new RunStatus(report, { haltsOnFailure: !preview && !goesOn });
  const calls = new ProviderCalls(report, status, info);
  let autonaming: Run["autonamingFor"] | undefined;
  const questions = new Limiter(1);
  const providers = new ProviderAccess({
    ...{ ledger, initial, calls, redactor, providerChange },
    pool: options.providers,
    config: info.config,
    askSettings: askSettings && ((provider, settings) => questions.run(() => askSettings(provider, settings))),
  });
  return {
    ...{ options, info, seed, ledger, initial, report, status, calls, providers },
    journal: new RunJournal(journal, redactor, status),
    deletionRules: new DeletionRules(ledger),
    namedHooks: new NamedHooks(preview ? "onDryRun" : "all"),
    findings: new Findings(approval?.findings ?? approval?.refresh),
    guard: new Guard(approval, questions, options.task.program),
    autonamingFor(type, name, seed) {
      autonaming ??= readAutonaming(info);
      return autonaming(type, name, seed);
    },
    seedFor: (urn) => hash("sha256", seed + urn),
  };
}
