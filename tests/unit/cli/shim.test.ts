import { describe, expect, test } from "vitest";
import { parseImportFile } from "../../../src/cli/import-file.ts";
import { translate } from "../../../src/cli/shim/arguments.ts";

describe("the stand-in's translation of Pulumi's arguments", () => {
  test.each([
    ["--non-interactive --cwd app -s acme/dev up --yes", "up --cwd=app --non-interactive --stack=dev --yes"],
    ["up --exec-kind=auto.local --exec-agent x --verbose 9 --logflow --color raw", "up --color=never"],
    [
      "up --message --client --run-program=true --refresh=false --diff=false",
      "up --message=--client --run-program --no-refresh",
    ],
    ["up --policy-pack=rules --target=true", "up --policy-pack=rules --target=true"],
    ["preview --message=look --client=127.0.0.1:1 --event-log log", "preview"],
    ["config set k --stack acme/app/dev -- --stack", "config --stack=acme/app/dev set k -- --stack"],
    ["stack init acme/dev --secrets-provider awskms://alias/k", "stack init dev --secrets-provider awskms://alias/k"],
    ["stack tag set repo acme/app", "stack tag set repo acme/app"],
    ["state move --source acme/dev --dest=acme/prod a/b", "state move --source dev --dest=prod a/b"],
    ["state move --dest acme/network/prod vpc", "state move --dest acme/network/prod vpc"],
    ["preview --show-policy-remediations --show-full-output=true", "preview"],
    ["--version", "version"],
    ["import --protect=false --file f", "import --no-protect --file f --no-run-program"],
  ])("turns `%s` into `%s`", (typed, plinth) => expect(translate(typed.split(" ")).plinthArgs.join(" ")).toBe(plinth));

  test.each(["up --remote", "up --attach-debugger", "preview --import-file=f", "stack ls --all"])(
    "refuses `%s` by name",
    (typed) => expect(() => translate(typed.split(" "))).toThrow(/--[\w-]+/.exec(typed)![0]),
  );
});

describe("the file of import --file", () => {
  const parse = (content: unknown) => parseImportFile(JSON.stringify(content), "/import.json");
  const thing = { type: "a:b:C", name: "thing", id: "1" };

  test("gives parents first, under their logical names, and looks names up in the table", () => {
    const resources = [
      { ...thing, parent: "group", provider: "west", version: "" },
      { type: "a:b:G", name: "group", logicalName: "my-group", component: true },
    ];
    expect(parse({ nameTable: { west: "urn:pulumi:west" }, resources })).toEqual([
      { type: "a:b:G", name: "my-group", component: true },
      { ...thing, parent: "my-group", provider: "urn:pulumi:west" },
    ]);
  });

  test.each([
    [[], "not a JSON object"],
    [{ resources: [] }, "lists no `resources`"],
    [{ resources: [thing, { ...thing, id: undefined }] }, "resources[1] has no `id`"],
    [{ resources: [{ ...thing, id: 7 }] }, "`id` of resources[0] must be a string"],
    [{ resources: [{ ...thing, parnet: "x" }] }, "`parnet` in resources[0] is not supported"],
    [{ resources: [{ ...thing, parent: "thing" }] }, "each other's parents"],
  ])("is refused if it is %j", (content, message) => expect(() => parse(content)).toThrow(message));
});
