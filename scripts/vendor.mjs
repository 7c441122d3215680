// Bundles each heavy library into a file of its own under dist/vendor, which loads on first need. Installed whole, they
// took 130 MB, and a release of one of their own dependencies could drop a version of Node that we support.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { licences } from "./licences.mjs";

/** As the source imports them. */
const BUNDLED = [
  "ajv",
  "@aws-sdk/client-kms",
  "@aws-sdk/client-s3",
  "@aws-sdk/client-sts",
  "@grpc/grpc-js",
  "@kubernetes/client-node/dist/config_types.js",
  "@kubernetes/client-node/dist/oidc_auth.js",
  "@smithy/core/config",
  "bcryptjs",
  "es-module-lexer",
  "get-tsconfig",
  "http-proxy-agent",
  "https-proxy-agent",
  "iconv-lite",
  "import-meta-resolve",
  "pg",
  "re2js",
  "socks-proxy-agent",
  "tar/parse",
  "tinyglobby",
  "yauzl",
];

/** OpenPGP.js is under the LGPL, so it stays its makers' own file, which a user can replace. */
const COPIED = { openpgp: "node_modules/openpgp/dist/node/openpgp.cjs" };

const nameOf = (specifier) => specifier.replace(/^@|\.js$/g, "").replaceAll("/", "-");

/** Makes dist/vendor. It changes only with the lock file, so it is kept between builds. */
export async function buildVendor(options) {
  const inputs = ["package-lock.json", "scripts/vendor.mjs", "scripts/licences.mjs"].map((file) =>
    readFileSync(file, "utf8"),
  );
  const kept = join(
    "node_modules",
    ".cache",
    `vendor-${createHash("sha256").update(inputs.join()).digest("hex").slice(0, 16)}`,
  );
  if (!existsSync(kept)) {
    const folder = `${kept}.partial`;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    await bundleInto(folder, options);
    renameSync(folder, kept);
  }
  cpSync(kept, "dist/vendor", { recursive: true });
}

async function bundleInto(outdir, options) {
  const { metafile } = await build({
    ...options,
    format: "cjs",
    entryPoints: Object.fromEntries(BUNDLED.map((specifier) => [nameOf(specifier), specifier])),
    outdir,
    outExtension: { ".js": ".cjs" },
    external: ["pg-native"],
    banner: { js: 'const __fileUrl = require("node:url").pathToFileURL(__filename).href;' },
    define: { "import.meta.url": "__fileUrl" },
    minifyWhitespace: true,
    metafile: true,
  });
  for (const [name, file] of Object.entries(COPIED)) cpSync(file, join(outdir, `${name}.cjs`));
  writeFileSync(join(outdir, "LICENSES.txt"), licences([...Object.keys(metafile.inputs), ...Object.values(COPIED)]));
  writeFileSync(join(outdir, "openpgp.LICENSE.txt"), openPgpNotice());
}

/** The LGPL is a set of additions to the GPL, and asks that both texts go with the library. */
function openPgpNotice() {
  const { version } = JSON.parse(readFileSync("node_modules/openpgp/package.json", "utf8"));
  const notice = [
    `openpgp.cjs is the file dist/node/openpgp.cjs of OpenPGP.js ${version}, unchanged. Plinth uses it to check signatures.`,
    "You may replace it with another build that has the same interface.",
    `Its source is at https://github.com/openpgpjs/openpgpjs, under the tag v${version}.\n`,
  ].join("\n");
  return [notice, licences([COPIED.openpgp]), readFileSync("scripts/GPL-3.0.txt", "utf8")].join("\n");
}

/** Points the main bundle's imports of those libraries, and `host/library.ts`, at dist/vendor. */
export const vendorPlugin = {
  name: "vendor",
  setup(bundler) {
    const files = Object.fromEntries(
      [...BUNDLED, ...Object.keys(COPIED)].map((each) => [each, `./vendor/${nameOf(each)}.cjs`]),
    );
    bundler.onResolve({ filter: /^\.\/vendor\// }, ({ path }) => ({ path, external: true }));
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path }) =>
      Object.hasOwn(files, path) ? { path, namespace: "vendor" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "vendor" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(files[path])});`,
    }));
    bundler.onLoad({ filter: /host[\\/]library\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("= {};", `= ${JSON.stringify(files)};`),
      loader: "ts",
    }));
  },
};
