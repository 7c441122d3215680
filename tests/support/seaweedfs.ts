// A second real S3 implementation, on loopback. Unlike moto, it checks signatures.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort, startServer } from "./servers.ts";
import { conda } from "./tools.ts";

/** The folder that {@link startSeaweedFs} takes. */
export const installSeaweedFs = () => conda("seaweedfs", ["seaweedfs=4.18"]);

export async function startSeaweedFs(folder: string) {
  const data = mkdtempSync(join(tmpdir(), "plinth-seaweedfs-"));
  const credentials = [{ accessKey: "test", secretKey: "test" }];
  const identities = [{ name: "test", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(data, "s3.json"), JSON.stringify({ identities }));
  const port = await freePort();
  const args = ["server", "-ip=127.0.0.1", `-dir=${data}`, "-master.volumeSizeLimitMB=16", "-volume.max=64"];
  args.push("-s3", "-s3.config=s3.json", `-s3.port=${port}`, "-s3.port.iceberg=0", "-master.telemetry=false");
  for (const name of ["master.port", "volume.port", "filer.port"])
    args.push(`-${name}=${await freePort()}`, `-${name}.grpc=${await freePort()}`);
  args.push(
    `-s3.port.grpc=${await freePort()}`,
    `-s3.localSocket=${data}/s3.sock`,
    `-filer.localSocket=${data}/filer.sock`,
  );
  const server = await startServer(join(folder, "bin", "weed"), args, {
    port,
    cwd: data,
    env: { HOME: data, TMPDIR: data },
  });
  return {
    url: `http://127.0.0.1:${port}`,
    stop: () => server.kill().then(() => rmSync(data, { recursive: true, force: true })),
  };
}
