import { describe, expect, it, onTestFinished } from "vitest";
import { installPostgres, startPostgres } from "../../support/postgres.ts";
import { providerMirror } from "../../support/terraform.ts";
import { TerraformStack } from "../../support/terraform-stack.ts";

const [mirror, postgres] = [await providerMirror(), await installPostgres()];

/** The provider finds its server only through an ephemeral value, so no stored config could do. */
const CONFIGURATION = `
  variable "port" { ephemeral = true }
  variable "password" { ephemeral = true }
  variable "names" { type = set(string) }
  ephemeral "random_password" "suffix" { length = 8 }
  provider "postgresql" {
    host    = "127.0.0.1"
    port    = var.port
    sslmode = "disable"
  }
  resource "postgresql_role" "user" {
    for_each            = var.names
    name                = each.key
    password_wo         = "\${var.password}\${ephemeral.random_password.suffix.result}"
    password_wo_version = 1
  }`;

describe.skipIf(!mirror || !postgres)("ephemeral values", () => {
  it("reach a write-only argument and a provider in every kind of run, and are never stored", async () => {
    const server = await startPostgres(postgres!);
    onTestFinished(server.stop);
    const roles = () =>
      server.sql("select string_agg(rolname, ',' order by rolname) from pg_authid where rolpassword like 'SCRAM%'");
    const stack = new TerraformStack(CONFIGURATION, mirror);
    const given = (...names: string[]) => ({ variables: { port: server.port, password: "write-only", names } });

    await stack.apply(given("ann", "bob"));
    expect(await roles()).toBe("ann,bob");
    const exported = await (await stack.open()).export({ showSecrets: true });
    expect(exported).not.toMatch(new RegExp(`write-only|"port": "?${server.port}`));
    expect((await stack.plan(given("ann", "bob"))).result.changed).toBe(false);

    await server.sql("drop role ann");
    await stack.apply(given("ann", "cy"));
    expect(await roles()).toBe("ann,cy");
    await stack.destroy(given());
    expect(await roles()).toBe("");
  });
});
