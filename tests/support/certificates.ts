// A private certificate authority, made with openssl.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { exec } from "./tools.ts";

export interface Certificate {
  cert: string;
  key: string;
  certFile: string;
  keyFile: string;
}

/** A root, and a way to issue more. Servers' certificates are for 127.0.0.1 and for names under `localhost`. */
export async function privateAuthority() {
  const folder = mkdtempSync(join(tmpdir(), "plinth-authority-"));
  async function make(name: string, extensions: string[], issuer?: Certificate): Promise<Certificate> {
    const [certFile, keyFile] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
    await exec("openssl", [
      ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", `/CN=${name}`],
      ...["-keyout", keyFile, "-out", certFile, ...extensions.flatMap((extension) => ["-addext", extension])],
      ...(issuer ? ["-CA", issuer.certFile, "-CAkey", issuer.keyFile] : []),
    ]);
    return { cert: readFileSync(certFile, "utf8"), key: readFileSync(keyFile, "utf8"), certFile, keyFile };
  }
  const authority = (name: string, issuer?: Certificate) => make(name, ["keyUsage=keyCertSign"], issuer);
  const root = await authority("root");
  return {
    root,
    authority,
    server: (name: string, issuer = root, names = `IP:127.0.0.1,DNS:${name}.localhost`) =>
      make(name, ["basicConstraints=CA:FALSE", `subjectAltName=${names}`], issuer),
    remove: () => rmSync(folder, { recursive: true, force: true }),
  };
}
