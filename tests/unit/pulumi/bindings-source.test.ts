import { expect, test } from "vitest";
import { StackTrace } from "../../../src/protocols/pulumi/gen/monitor.ts";
import { sourceOf } from "../../../src/protocols/pulumi/monitor/source.ts";

test("a resource from generated Python bindings is placed in the program, not in the bindings", () => {
  const files = ["plinth_aws/_runtime.py", "plinth_aws/iam_role.py", "__main__.py"];
  const frames = files.map((file) => ({ position: { uri: `file:///plinth_app/${file}`, line: 8, column: 0 } }));
  const stackTrace = StackTrace.encode({ frames }).finish();
  expect(sourceOf({ sourcePosition: frames[0]!.position, stackTrace })).toEqual({
    file: "/plinth_app/__main__.py",
    line: 8,
  });
});
