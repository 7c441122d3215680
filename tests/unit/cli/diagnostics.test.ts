import { expect, it } from "vitest";
import { diagnosticLines } from "../../../src/cli/display/diagnostics.ts";
import type { Style } from "../../../src/cli/display/style.ts";
import type { Urn } from "../../../src/model/urn.ts";

const style = { paint: (_: unknown, text: string) => text, cwd: "/" } as Style;
const urn = "urn:pulumi:dev::shop::a:b:C::x" as Urn;
const shown = (message: string) => diagnosticLines({ severity: "warning", urn, message }, style);

it("names a diagnostic's resource once, and also where the message names its namesake", () => {
  expect(shown('a:b:C "x" is declared twice')).toEqual(['warning: a:b:C "x" is declared twice']);
  expect(shown('it is created while a:b:C "x" is deleted')).toEqual([
    'warning: a:b:C "x": it is created while a:b:C "x" is deleted',
  ]);
});
