import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import { PlinthError } from "../../model/diagnostic.ts";

/** Whether a version is allowed. */
export type Constraint = (version: string) => boolean;

const CONDITION = /^(=|!=|>=|<=|>|<|~>)?\s*v?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?(-[\w.-]+)?(?:\+[\w.-]+)?$/;

const COMPARISONS = {
  "=": (order: number) => order === 0,
  "!=": (order: number) => order !== 0,
  ">": (order: number) => order > 0,
  ">=": (order: number) => order >= 0,
  "<": (order: number) => order < 0,
  "<=": (order: number) => order <= 0,
};

interface Condition {
  readonly operator: keyof typeof COMPARISONS;
  readonly version: string;
}

/** Reads Terraform's syntax, such as `>= 1.2, < 2` or `~> 6.0`. A prerelease is allowed only if it is named exactly. */
export function parseConstraint(text = ""): Constraint {
  const conditions = text.trim() === "" ? [] : text.split(",").flatMap((part) => parseCondition(part.trim(), text));
  const exact = conditions.some(({ operator }) => operator === "=");
  return (version) =>
    isVersion(version) &&
    (exact || !/^[\d.]+-/.test(version)) &&
    conditions.every((condition) => COMPARISONS[condition.operator](compare(version, condition.version)));
}

/** For modules and `required_version`, where `~> 5` has no upper limit. For a provider it means 5.x. */
export function parseModuleConstraint(text = ""): Constraint {
  return parseConstraint(text.replace(/~>(?=\s*v?\d+\s*(,|$))/g, ">="));
}

function parseCondition(part: string, whole: string): Condition[] {
  const [, operator = "=", major, minor, patch, prerelease = ""] = CONDITION.exec(part) ?? [];
  const version = `${Number(major)}.${Number(minor ?? 0)}.${Number(patch ?? 0)}${prerelease}`;
  if (!isVersion(version)) {
    throw new PlinthError(`${JSON.stringify(whole)} is not a version constraint`, {
      hint: 'Use Terraform\'s syntax: "6.4.0", "~> 6.4" (any later 6.x), or ">= 6.4, < 8".',
    });
  }
  if (operator !== "~>") return [{ operator: operator as Condition["operator"], version }];
  const limit = patch === undefined ? `${Number(major) + 1}.0.0` : `${Number(major)}.${Number(minor) + 1}.0`;
  return [
    { operator: ">=", version },
    { operator: "<", version: limit },
  ];
}

export function isVersion(text: string): boolean {
  return /^\d[\w.+-]*$/.test(text) && valid(text) !== null;
}

export function newestFirst(versions: Iterable<string>): string[] {
  return [...new Set(versions)].filter(isVersion).sort((a, b) => compare(b, a));
}

/** What to record for someone who names no constraint: this version, and later ones that should not break it. */
export function compatibleWith(version: string): string {
  const [major, minor] = version.split(".");
  if (/^[\d.]+-/.test(version)) return version;
  return major === "0" ? `~> ${version}` : `~> ${major}.${minor}`;
}
