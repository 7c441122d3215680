// A stack's history as plain data, so that it can be printed, made smaller and kept as a test.
import type { ValueMap } from "../../../../src/model/value.ts";
import type { Options } from "../../../support/engine.ts";
import type { Fault } from "../../../support/model-cloud.ts";

export interface History {
  /** Seeds how long each call to the cloud and the backend takes, and nothing else. */
  schedule?: number;
  /** The provider does not say which lists are sets. */
  hidesSets?: boolean;
  /** A journal of more bytes than this is replaced by a snapshot in the middle of a run. */
  journalLimit?: number;
  rounds: Round[];
}

/** One command, with what happens before and during it. */
export interface Round {
  /** By default, that of the round before. */
  program?: Node[];
  /** By default, `update`. */
  operation?: "update" | "refresh" | "destroy";
  /** Sets the default provider's region from now on. */
  region?: string;
  /** Someone changes a resource's object by hand first. */
  drift?: { name: string; change: "delete" | "size" | "fixed" | "tags" | "rules" };
  /** Whether the cloud can tell what became of an interrupted create. */
  recovers?: boolean;
  flags?: Flags;
  /** A round with trouble has no preview. */
  trouble?: Trouble;
  /** How the run is held to its preview. By default the user is asked again, and agrees. */
  approval?: "declined" | "saved plan";
  /** The program is edited between the preview and the run. */
  editedTo?: Node[];
}

/** Resources are given by name. */
export interface Flags {
  refresh?: boolean;
  runProgram?: boolean;
  excludeProtected?: boolean;
  target?: string[];
  targetDependents?: boolean;
  exclude?: string[];
  excludeDependents?: boolean;
  /** A name that ends in `*` becomes a glob. */
  replace?: string[];
  continueOnError?: boolean;
  providerChange?: "replace";
  parallel?: number;
}

/** `at` counts journal entries and writes to the backend. */
export type Trouble =
  /** By phase and name, such as `create t1`. */
  | { kind: "faults"; faults?: Record<string, Fault> }
  /** In place of declaring this node, or in a transform of it. */
  | { kind: "throw"; node: string; inTransform?: boolean }
  | { kind: "cancel"; at: number }
  /** `torn` is the fraction of the interrupted write that reaches the backend. */
  | { kind: "kill"; at: number; torn?: number }
  /** The backend refuses writes until the run is over. */
  | { kind: "outage"; at: number }
  /** The process is suspended, its lock is broken, another deploys `meanwhile`, and the first wakes. */
  | { kind: "pause"; at: number; meanwhile?: Node[] };

export type Role =
  | "parent"
  | "provider"
  | "providers"
  | "dependsOn"
  | "deletedWith"
  | "replaceWith"
  /** Inputs that take the other's ID. */
  | "link"
  | "fixedLink"
  | "region"
  /** An input that takes the other's password. */
  | "copy"
  /** It is declared in a callback on the other's ID. */
  | "apply";

export interface Node {
  /** A letter and a digit: `t` thing, `g` component, `m` remote component, `p` provider, `o` policy, `f` file. */
  id: string;
  suffix?: string;
  namedAfterParent?: boolean;
  /** Whether it lists the URNs that it has had. */
  aliased?: boolean;
  inputs?: ValueMap;
  options?: Options;
  /** Its object is someone else's, and this option names it. */
  existing?: "id" | "import";
  /** How the canary gets into its inputs. */
  secret?: "input" | "nested" | "list" | "function" | "option";
  /** What a transform does to the things at and under it. */
  transform?: "stamp" | "fixedStamp" | "deleteFirst";
  /** The IDs of other nodes. Only those that come earlier count. */
  refs?: Partial<Record<Role, string>>;
}
