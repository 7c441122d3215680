import { createPrivateKey, X509Certificate } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { testProject } from "../../support/cli.ts";
import { pulumiNodePackages } from "../../support/pulumi.ts";
import { providerMirror } from "../../support/terraform.ts";

const [mirror, sdks] = await Promise.all([providerMirror(), pulumiNodePackages()]);

const PROJECT = `
name: app
runtime: nodejs
packages:
  tls: { terraform: hashicorp/tls }
  random: { terraform: hashicorp/random }
`;

const program = (words: number) => `
import * as pulumi from "@pulumi/pulumi";
import * as random from "@pulumi/random";
import * as tls from "@pulumi/tls";

pulumi.runtime.registerInvokeTransform(({ args, opts }) => ({ args: { privateKeyPem: atob(args.privateKeyPem) }, opts }));
const pet = new random.RandomPet("pet", { length: ${words} });
const key = new tls.PrivateKey("key", { algorithm: "ECDSA", ecdsaCurve: "P256" }, { provider: new tls.Provider("own") });
const certificate = new tls.SelfSignedCert("certificate", {
  privateKeyPem: key.privateKeyPem,
  subject: { commonName: pet.id },
  dnsNames: ["example.test"],
  allowedUses: ["server_auth"],
  validityPeriodHours: 24,
});
export const name = pet.id;
export const password = new random.RandomPassword("password", { length: 20, special: false }).result;
export const keyPem = key.privateKeyPem;
export const certificatePem = certificate.certPem;
export const curve = tls.getPublicKeyOutput({ privateKeyPem: key.privateKeyPem.apply(btoa) }).algorithm;
`;

describe.skipIf(!mirror || !sdks)("a program on @pulumi/tls and @pulumi/random", () => {
  test("deploys through the Terraform providers, changes nothing the second time, and replaces what changed", async () => {
    const files = { "Pulumi.yaml": PROJECT, "package.json": "{}", "index.ts": program(2) };
    const project = testProject(files, { PLINTH_PROVIDER_MIRROR: mirror });
    symlinkSync(join(sdks!, "node_modules"), project.path("node_modules"));
    const outputs = () => project.json(["stack", "output", "--show-secrets"]);
    await project.ok(["stack", "init", "dev"]);
    await project.ok(["up", "--yes"]);

    const first = await outputs();
    const certificate = new X509Certificate(first.certificatePem);
    expect(certificate.subject).toBe(`CN=${first.name}`);
    expect(certificate.checkPrivateKey(createPrivateKey(first.keyPem))).toBe(true);
    expect(first).toMatchObject({ curve: "ECDSA", password: expect.stringMatching(/^\w{20}$/) });
    expect(project.filesContaining(first.password)).toEqual([]);
    await project.ok(["preview", "--expect-no-changes"]);

    project.write({ "index.ts": program(3) });
    await project.ok(["up", "--yes", "--skip-preview"]);
    const second = await outputs();
    expect(new X509Certificate(second.certificatePem).subject).toMatch(/^CN=\w+-\w+-\w+$/);
    expect(second.keyPem).toBe(first.keyPem);
    await project.ok(["destroy", "--yes", "--skip-preview"]);
  });
});
