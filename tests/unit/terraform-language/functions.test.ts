// What the comparison with OpenTofu cannot show: messages, limits, and results that differ from run to run.
import { constants, generateKeyPairSync, publicEncrypt } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { compareSync } from "bcryptjs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { gzip } from "../../../src/runtimes/terraform/functions/gzip/gzip.ts";
import { stringValue } from "../../../src/runtimes/terraform/values/index.ts";
import { evaluateText, scopeOf, sketch } from "../../support/hcl.ts";
import { temporaryFolder } from "../../support/terraform-driver.ts";

const shown = (text: string, scope = scopeOf()) => sketch(evaluateText(text, scope).value);
const failure = (text: string, scope = scopeOf()) => JSON.stringify(evaluateText(text, scope).errors);
const withSecret = (text: string, folder?: string) => scopeOf({ "var.secret": stringValue(text) }, folder);

test.each([
  "file(%)",
  "parseint(%, 2)",
  "cidrhost(%, 1)",
  'timeadd(%, "1h")',
  'regex("(${%}", "")',
  "lookup({}, %)",
  'yamldecode("!${%} a")',
  'templatestring("$${ {}[a] }", { a = % })',
  'templatestring("$${${%}}", {})',
  "transpose({ (%) = [[]] })",
])("the error of %s quotes a plain argument, and never a sensitive one", (call) => {
  const scope = withSecret("hunter2");
  expect(failure(call.replace("%", "var.secret"), scope)).toContain("hunter2");
  const hidden = failure(call.replace("%", "sensitive(var.secret)"), scope);
  expect(hidden).toContain("error");
  expect(hidden).not.toContain("hunter2");
});

test("an error in a template file has its line even when a variable is sensitive", () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "a.tpl"), "${password}\n${{}[password]}");
  const call = 'templatefile("a.tpl", { password = sensitive(var.secret) })';
  const { errors } = evaluateText(call, withSecret("hunter2", folder));
  expect(errors[0]?.source).toMatchObject({ file: join(folder, "a.tpl"), line: 2 });
  expect(JSON.stringify(errors)).not.toContain("hunter2");
});

test("impure functions are unknown in a plan, and give fresh values in an apply", () => {
  expect(shown('[timestamp(), uuid(), bcrypt("a"), plantimestamp()]')).toBe("[?,?,?,?]");
  const scope = { ...scopeOf(), host: { baseDirectory: ".", planning: false, planTimestamp: "2024-03-05T00:00:00Z" } };
  const text = (call: string) => evaluateText(call, scope).value.value as string;
  expect(text("uuid()")).not.toBe(text("uuid()"));
  expect(Date.parse(text("timestamp()"))).toBeGreaterThan(Date.parse(text("plantimestamp()")));
  expect(compareSync("é", text('bcrypt("é", 4)'))).toBe(true);
});

test("rsadecrypt reads a key in PEM or OpenSSH form", () => {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 1024 });
  const ciphertext = publicEncrypt({ key: publicKey, padding: constants.RSA_PKCS1_PADDING }, Buffer.from("sécret"));
  const word = (number: number) => Buffer.from(number.toString(16).padStart(8, "0"), "hex");
  const fields = (...all: (string | Buffer)[]) => all.flatMap((field) => [word(field.length), Buffer.from(field)]);
  const jwk = privateKey.export({ format: "jwk" });
  const numbers = [jwk.n, jwk.e, jwk.d, jwk.qi, jwk.p, jwk.q].map((number) => Buffer.from(number!, "base64url"));
  const secret = Buffer.concat([word(1), word(1), ...fields("ssh-rsa", ...numbers, "")]);
  const file = [Buffer.from("openssh-key-v1\0"), ...fields("none", "none", ""), word(1), ...fields("", secret)];
  const label = "OPENSSH PRIVATE KEY-----";
  const openSsh = `-----BEGIN ${label}\n${Buffer.concat(file).toString("base64")}\n-----END ${label}\n`;
  const call = `rsadecrypt("${ciphertext.toString("base64")}", var.secret)`;
  for (const key of [privateKey.export({ format: "pem", type: "pkcs1" }) as string, openSsh])
    expect(shown(call, withSecret(key))).toBe('"sécret"');
  expect(failure(call, withSecret("no key"))).toContain("an RSA private key without a passphrase is required");
});

test("zlib reads back whatever the compressor of base64gzip writes", () => {
  const repetitive = fc.array(fc.tuple(fc.uint8Array(), fc.nat(60)));
  const readsBack = (runs: [Uint8Array, number][]) => {
    const data = Buffer.concat(runs.flatMap(([bytes, times]) => new Array(times).fill(bytes)));
    expect(gunzipSync(gzip(data)).equals(data)).toBe(true);
  };
  fc.assert(fc.property(repetitive, readsBack), { seed: 16, numRuns: 30 });
});

test("the terraform provider's functions write what OpenTofu writes, and read it back", () => {
  const variables = '{ a = 1, bcd = { "a b" = "$${x}\\n", x = [1, { y = 2, zz = null }] }, e = [], fff = {} }';
  const encoded = `provider::terraform::encode_tfvars(${variables})`;
  expect(evaluateText(encoded).value.value).toBe(
    'a = 1\nbcd = {\n  "a b" = "$${x}\\n"\n  x = [1, {\n    y  = 2\n    zz = null\n  }]\n}\ne   = []\nfff = {}\n',
  );
  expect(shown(`provider::terraform::decode_tfvars(${encoded})`)).toBe(shown(variables));
  expect(shown('provider::terraform::encode_expr(toset(["b", "a"]))')).toBe(JSON.stringify('["a", "b"]'));
  const nested = 'provider::terraform::encode_expr([{ a = 1 }, [{ b = "}" }], { c = [{ d = 1 }, { e = 2 }] }])';
  expect(evaluateText(nested).value.value).toBe(
    '[{\n  a = 1\n  }, [{\n    b = "}"\n  }], {\n  c = [{\n    d = 1\n    }, {\n    e = 2\n  }]\n}]',
  );
});

test("a string too long for the runtime is an error of the call", () => {
  expect(failure('indent(1e7, join("\\n", range(100)))')).toContain("the result is too large");
});

test.each([
  'indent(1e9, "\\n")',
  'format("%999999999s", "")',
  "setproduct(range(1000), range(1000), range(1000))",
  'yamldecode(join("\\n", [for i in range(40) : i == 0 ? "- &a0 [x]" : "- &a${i} [*a${i - 1}, *a${i - 1}]"]))',
])("%s is refused before it exhausts memory", (call) => {
  expect(failure(call)).toContain("must be at most");
});
