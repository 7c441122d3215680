import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe } from "vitest";
import { terraformPackage } from "../../../src/providers/terraform/index.ts";
import { installPostgres, startPostgres } from "../../support/postgres.ts";
import { providerContract } from "../../support/provider-contract.ts";
import { startRestServer } from "../../support/rest-server.ts";
import { mirroredProvider, providerMirror } from "../../support/terraform.ts";

const [mirror, postgres] = [await providerMirror(), await installPostgres()];
const directory = mkdtempSync(join(tmpdir(), "plinth-contract-"));
afterAll(() => rmSync(directory, { recursive: true, force: true }));

const open = (name: string) => () =>
  terraformPackage({ ...mirroredProvider(mirror!, name), directory, environment: {}, cacheDirectory: directory });

describe.skipIf(!mirror)("protocol 6", () => {
  let server: Awaited<ReturnType<typeof startRestServer>>;
  beforeAll(async () => {
    server = await startRestServer();
    return server.stop;
  });

  providerContract("restapi", {
    open: open("restapi"),
    config: () => ({ uri: server.uri }),
    type: "restapi:index:Object",
    inputs: { path: "/things", data: '{"id":"1","size":1}', queryString: "token=distinctive" },
    update: { data: '{"id":"1","size":2}' },
    invalid: { debug: "perhaps" },
    secretInput: "queryString",
    importId: ({ id }) => `/things/${id}`,
  });
});

describe.skipIf(!mirror || !postgres)("protocol 5 and the legacy SDK", () => {
  let server: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    server = await startPostgres(postgres!);
    return server.stop;
  });

  providerContract("postgresql", {
    open: open("postgresql"),
    config: () => ({ host: "127.0.0.1", port: String(server.port), username: "postgres", sslmode: "disable" }),
    type: "postgresql:index:Role",
    inputs: { name: "app", password: "distinctive" },
    update: { connectionLimit: 5 },
    invalid: { connectionLimit: -5 },
    secretInput: "password",
    seesDeletion: true,
    importId: ({ id }) => id,
    missingId: "nobody",
    invoke: { token: "postgresql:index:getSchemas", args: { database: "postgres" }, result: { schemas: ["public"] } },
  });
});
