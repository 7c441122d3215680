import { expect, test } from "vitest";
import { reveal } from "../../../src/model/secrecy.ts";
import { isSecret } from "../../../src/model/value.ts";
import { scratch } from "./support.ts";

test("a password is secret, has every class of character, and does not follow from the plan's seed", async () => {
  const password = (await scratch().run()).resource("local:index:Password");
  const [first, second, short] = [
    await password.apply({}),
    await password.apply({}),
    await password.apply({ length: 4 }),
  ];
  expect(isSecret(first.outputs.result)).toBe(true);
  expect(reveal(first.outputs.result!)).toHaveLength(32);
  expect(reveal(first.outputs.result!)).not.toBe(reveal(second.outputs.result!));
  for (const kind of [/[a-z]/, /[A-Z]/, /\d/, /[^a-zA-Z\d]/]) expect(reveal(short.outputs.result!)).toMatch(kind);
  expect(reveal((await password.apply({ special: false })).outputs.result!)).toMatch(/^[a-zA-Z\d]{32}$/);
});

test("the forms of a random ID spell the same bytes", async () => {
  const { outputs } = await (await scratch().run())
    .resource("local:index:RandomId")
    .apply({ byteLength: 16, prefix: "p-" });
  const bytes = Buffer.from(String(outputs.hex).slice(2), "hex");
  expect(bytes).toHaveLength(16);
  expect(outputs).toMatchObject({
    b64Url: `p-${bytes.toString("base64url")}`,
    dec: `p-${BigInt(`0x${bytes.toString("hex")}`)}`,
  });
});
