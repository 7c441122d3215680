import { expect, test } from "vitest";
import { AssetValue } from "../../../src/model/value.ts";
import { valuesInFiles } from "../../../src/providers/kubernetes/helm/values.ts";
import { testProject } from "../../support/cli.ts";

function read(content: Buffer) {
  const reader = { directory: testProject({ "values.yaml": content }).dir, environment: {}, name: "app", warn() {} };
  return valuesInFiles([new AssetValue({ path: "values.yaml" })], reader);
}

test.each(["utf8", "utf16le"] as const)(
  "a chart's values file may be in %s with a byte order mark",
  async (encoding) => {
    expect(await read(Buffer.from("\uFEFFmotto: café\r\n", encoding))).toEqual({ motto: "café" });
  },
);

test("one in Latin-1 is refused, and not deployed with its accents garbled", async () => {
  await expect(read(Buffer.from("motto: café\n", "latin1"))).rejects.toThrow("is not UTF-8 text");
});
