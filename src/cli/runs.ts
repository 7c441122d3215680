import {
  type ApplyOptions,
  RunError,
  type RunOptions,
  type SettingsAnswer,
  type SettingsRequest,
  type Stack,
} from "../api/index.ts";
import type { Operation, StepView } from "../model/events.ts";
import { confirm, declined, requireConfirmable } from "./confirm.ts";
import { assignments } from "./define.ts";
import { describeProvider, stepBody, stepHeading } from "./display/details.ts";
import type { Display } from "./display/display.ts";
import { JsonDisplay } from "./display/json-display.ts";
import { printable, printableLines } from "./display/text.ts";
import { TextDisplay } from "./display/text-display.ts";
import { EXIT_CODES, Exit } from "./exit.ts";
import type { ApplyFlags, RunFlags } from "./run-flags.ts";
import type { Session } from "./session.ts";
import { askVariable, variablesOf } from "./variable-flags.ts";

/** The options that tie a run to this terminal. Its events are logged, and shown if there is a `display`. */
export function runOptions(session: Session, flags: RunFlags, display?: Display): RunOptions {
  return {
    config: Object.fromEntries(assignments("--config", flags.config)),
    variables: variablesOf(session, flags),
    askVariable: session.interactive ? (request) => askVariable(session, request) : undefined,
    parallel: flags.parallel,
    showSecrets: flags.showSecrets,
    signal: session.interrupts.signal,
    forceSignal: session.interrupts.forceSignal,
    askSettings: session.interactive
      ? (request) => session.withTerminal(() => askSettings(session, request))
      : undefined,
    onEvent: (event) => {
      if (event.type === "run-started" || event.type === "run-finished") session.running = event.type === "run-started";
      session.log?.event(event, !flags.showSecrets);
      display?.event(event);
    },
  };
}

type DisplayFlags = RunFlags & { readonly previewOnly?: boolean };

function usualDisplay(session: Session, flags: DisplayFlags): Display {
  const { cwd, live } = session;
  return session.openDisplay((out, err) =>
    flags.json
      ? new JsonDisplay(out, err, { ...flags, cwd, digest: flags.previewOnly === true })
      : new TextDisplay(out, err, { ...flags, cwd, live }),
  );
}

/** Shows the runs of one operation, and turns the way it ends into an exit code. */
export async function showRuns<T>(
  session: Session,
  flags: DisplayFlags,
  run: (options: RunOptions, display: Display) => Promise<T>,
  display: Display = usualDisplay(session, flags),
): Promise<T> {
  const options = runOptions(session, flags, display);
  session.display = display;
  try {
    return await run(options, display);
  } catch (error) {
    if (!(error instanceof RunError)) throw error;
    // The errors of a failed run came as events, and its summary says if it was interrupted.
    const told = error.reason === "failed" || error.result.status === "cancelled";
    if (!told) for (const diagnostic of error.diagnostics) session.notice(diagnostic);
    throw new Exit(error.reason === "changes" ? EXIT_CODES.changes : EXIT_CODES.failed);
  } finally {
    display.close();
    session.display = undefined;
  }
}

const QUESTIONS: Readonly<Record<Operation, (stack: string) => string>> = {
  update: (stack) => `Make these changes to ${stack}?`,
  refresh: (stack) => `Record this in the state of ${stack}? No resource is changed.`,
  destroy: (stack) => `Delete these resources of ${stack}?`,
  import: (stack) => `Import into ${stack}?`,
};

/** Previews, asks, and then makes the changes. */
export async function applyOperation<T>(
  session: Session,
  operation: Operation,
  flags: ApplyFlags,
  run: (stack: Stack, options: ApplyOptions) => Promise<T>,
): Promise<T> {
  // In the wrong folder, advice to add --yes would mislead.
  const project = await session.openProject();
  if (!flags.previewOnly) requireConfirmable(session, flags);
  const stack = await project.stack(flags.stack);
  if (flags.skipPreview && !flags.yes) {
    if (!(await confirm(session, `Run this ${operation} on ${stack.name} without a preview?`))) throw declined();
  }
  const { skipPreview, previewOnly, expectNoChanges, continueOnError, message, lockTimeout } = flags;
  const chosen = { skipPreview, previewOnly, expectNoChanges, continueOnError, message, lockTimeoutMs: lockTimeout };
  return showRuns(session, flags, (options, display) => {
    const ask = (): Promise<boolean> => {
      session.out.lines([""]);
      return confirm(session, QUESTIONS[operation](stack.name), () => display.showDetails());
    };
    const agreed: ApplyOptions["confirm"] = ({ changed }) => !changed || session.withTerminal(ask);
    return run(stack, { ...options, ...chosen, confirm: flags.yes || skipPreview ? undefined : agreed });
  });
}

/** Asks about deletes and replacements that the preview did not show. */
export function askAgain(session: Session, steps: readonly StepView[]): Promise<boolean> {
  const style = session.err.style(session.cwd);
  const lines = steps.flatMap((view) => {
    const step = { view, state: "done", refresh: false } as const;
    return [stepHeading(step, true, style), ...stepBody(step, "brief", style)];
  });
  return session.withTerminal(() => {
    session.err.lines(["", "The preview did not show this:", ...lines, ""]);
    return confirm(session, "Go ahead with it?");
  });
}

async function askSettings(
  session: Session,
  { provider, settings, canSave }: SettingsRequest,
): Promise<SettingsAnswer> {
  session.err.lines([printable(`The provider ${describeProvider(provider)} needs settings that have no value.`)]);
  const values: [string, string][] = [];
  for (const { name, description, secret } of settings) {
    if (description) session.err.lines(printableLines(description).map((line) => session.err.paint("dim", line)));
    values.push([name, await session.require({ text: `${name}:`, hidden: secret })]);
  }
  const save = canSave && (await confirm(session, "Save this in the stack's config?"));
  return { values: Object.fromEntries(values), save };
}
