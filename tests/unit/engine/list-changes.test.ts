import { expect, test } from "vitest";
import { withListsMatched } from "../../../src/engine/report/list-changes.ts";
import { diffProperties } from "../../../src/model/diff.ts";
import { formatPath } from "../../../src/model/property-path.ts";
import { secretOf, type Value } from "../../../src/model/value.ts";
import { TestStack } from "../../support/engine.ts";

const env = (...names: string[]) => names.map((name) => ({ name, value: `of ${name}` }));
const pod = (list: Value) => ({ containers: [{ name: "web", env: list }] });

function shown(before: Value, after: Value, reported = diffProperties(pod(before), pod(after))) {
  const changes = withListsMatched(reported, { inputs: pod(before), outputs: {} }, { inputs: pod(after), outputs: {} });
  return changes.map(
    (change) =>
      (change.before === undefined ? "+" : change.after === undefined ? "-" : "~") +
      formatPath(change.path).replace("containers[0].env", ""),
  );
}

test.each([
  ["an insertion", env("A", "B", "C"), env("A", "X", "B", "C"), ["+[1]"]],
  ["a removal", env("A", "B", "C"), env("B", "C"), ["-[0]"]],
  ["a move", env("A", "B", "C"), env("B", "C", "A"), ["-[0]", "+[2]"]],
  ["an insertion and a change", env("A", "B"), [...env("X", "A"), { name: "B", value: "2" }], ["+[0]", "~[2].value"]],
  ["an insertion among unnamed items", ["-a", "-b", "-c"], ["-x", "-a", "-b", "-c"], ["+[0]"]],
  ["a changed unnamed item", [1, 2, { a: 1 }, 3], [0, 1, 2, { a: 2 }, 3], ["+[0]", "~[3].a"]],
])("%s is shown as that", (_, before, after, expected) => {
  expect(shown(before, after)).toEqual(expected);
});

test("changes that are not those of the two lists are left as the provider gave them", () => {
  const [before, after] = [env("A", "B"), env("X", "A", "B")];
  expect(shown(before, after, diffProperties(pod(before), pod(after)).slice(0, 2))).toEqual([
    "~[0].name",
    "~[0].value",
  ]);
});

test("a preview shows a secret that moved and changed as changed, and hides it", async () => {
  const secrets = (second: string) => [
    { name: "A", value: secretOf("canary 1") },
    { name: "B", value: secretOf(second) },
  ];
  const stack = await new TestStack().given((p) => p.thing("a", pod(secrets("canary 2"))));
  const { steps } = await stack.preview((p) => p.thing("a", pod([...env("X"), ...secrets("canary 3")])));
  const changes = steps.flatMap((step) => step.changes);
  expect(changes.map(({ path }) => formatPath(path))).toEqual(["containers[0].env[0]", "containers[0].env[2].value"]);
  expect(JSON.stringify(changes)).not.toContain("canary");
});
