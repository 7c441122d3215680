// The AWS emulator, on loopback.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, startServer } from "./servers.ts";
import { conda } from "./tools.ts";

const SERVER = fileURLToPath(new URL("./serve_moto.py", import.meta.url));

/** The folder that {@link startMoto} takes. */
export const installMoto = () => conda("moto", ["moto=5.1.22"]);

/** `environment` keeps every request of an AWS client on loopback, and away from the user's credentials. */
export async function startMoto(folder: string) {
  const [port, closedPort] = [await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const { stop } = await startServer(join(folder, "bin", "python"), [SERVER, String(port)], {
    port,
    env: { PATH: process.env.PATH, MOTO_IAM_LOAD_MANAGED_POLICIES: "true" },
  });
  const environment = {
    AWS_ENDPOINT_URL: url,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
    // Some calls go to a host name prefixed with the account, whatever the endpoint.
    HTTP_PROXY: url,
    HTTPS_PROXY: `http://127.0.0.1:${closedPort}`,
    NO_PROXY: "127.0.0.1/32",
  };
  return { url, port, environment, stop };
}
