import { expect, test } from "vitest";
import { refuseTerraformFlags } from "../../../src/cli/other-tools.ts";

test.each([
  ["up -auto-approve", "Use --yes."],
  ["up --auto-approve", "Use --yes."],
  ["preview -target=a.b", "Use --target."],
  ["console -var a=b", "Use --var."],
  ["stack output -raw url", "printed without quotes"],
  ["-chdir=infra preview", "Use --cwd."],
])("`plinth %s` is told Plinth's spelling of the flag", (line, hint) => {
  expect(() => refuseTerraformFlags(line.split(" "))).toThrow(hint);
});

test.each(["up --target a.b --refresh=false", "up -m -json", "config set -- flag -json"])(
  "`plinth %s` has no flag of Terraform's",
  (line) => {
    expect(() => refuseTerraformFlags(line.split(" "))).not.toThrow();
  },
);
