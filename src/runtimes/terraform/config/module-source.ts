// What the `source` of a module call means: https://opentofu.org/docs/language/modules/sources/
import { posix } from "node:path";
import { PlinthError } from "../../../model/diagnostic.ts";
import { DEFAULT_HOST } from "../../../protocols/terraform/provider-source.ts";

export type RemoteSource = RegistrySource | GitSource | HttpSource;

interface InPackage {
  /** What follows `//`: the module's folder in its repository or archive. Empty for the top. */
  readonly folder: string;
}

export interface RegistrySource extends InPackage {
  readonly kind: "registry";
  readonly host: string;
  /** `NAMESPACE/NAME/SYSTEM`. */
  readonly name: string;
}

export interface GitSource extends InPackage {
  readonly kind: "git";
  readonly url: string;
  readonly ref?: string;
}

export interface HttpSource extends InPackage {
  /** `redirect`: the URL is asked for the module's real source. */
  readonly kind: "archive" | "redirect";
  readonly url: string;
}

const REGISTRY = /^(?:([^/]+[.:][^/]+)\/)?(\w[\w-]*\/\w[\w-]*\/[a-z0-9]+)$/;
const GIT_HOSTS = /^(github\.com|bitbucket\.org|gitlab\.com)\/([^/]+\/[^/]+?)(?:\.git)?(?:\/(.*))?$/;
const SCP_LIKE = /^\w[\w.-]*@\w[\w.-]*:/;
const ARCHIVE_FORMATS = ["zip", "tar.gz", "tgz"];
const ARCHIVE_ENDING = /\.(zip|tgz|tbz2|txz|tzst|tar(?:\.\w+)?)$/;
const FORMS =
  "A source is a folder that starts with ./ or ../, a registry address, a git repository, or the URL of an archive.";

export const isLocalSource = (text: string): boolean => /^(\.\.?[/\\]|\/)/.test(text);

export const versionNeedsRegistry = (): PlinthError =>
  new PlinthError('"version" is only for modules from a registry', { hint: "A git source takes ?ref=TAG." });

export function parseRemoteSource(text: string): RemoteSource {
  const [, method, location = "", folder = "", search] =
    /^(?:(\w+)::)?((?:\w+:\/\/)?[^?]*?)(?:\/\/([^?]*))?(?:\?(.*))?$/s.exec(text) ?? [];
  // A plus sign is part of a tag's name, and must not be decoded as a space.
  const query = new URLSearchParams(search?.replaceAll("+", "%2B"));
  const [, gitHost, repository, inner = ""] = GIT_HOSTS.exec(location) ?? [];
  const [, host = DEFAULT_HOST, name] = REGISTRY.exec(location) ?? [];
  const isRegistry = name !== undefined && !method && search === undefined;

  if (gitHost && (!isRegistry || gitHost !== "gitlab.com") && (method ?? "git") === "git")
    return gitSource(`https://${gitHost}/${repository}.git`, posix.join(inner, folder), query);
  if (isRegistry) return { kind: "registry", host: host.toLowerCase(), name, folder: insidePackage(folder) };
  if (method === "git" || (!method && SCP_LIKE.test(location))) return gitSource(location, folder, query);
  if (/^https?$/.test(method ?? "http") && /^https?:\/\//.test(location) && URL.canParse(location))
    return httpSource(location, folder, search);
  throw unsupported(method ?? /^(\w+):\/\//.exec(location)?.[1], location);
}

function gitSource(url: string, folder: string, query: URLSearchParams): GitSource {
  const other = [...query.keys()].find((key) => key !== "ref" && key !== "depth");
  if (other !== undefined) throw new PlinthError(`the parameter "${other}" of a git source is not supported`);
  return { kind: "git", url, folder: insidePackage(folder), ref: query.get("ref") ?? undefined };
}

/** The other parameters stay as they are written, since a signature may cover them. */
function httpSource(location: string, folder: string, search = ""): HttpSource {
  const parameters = search.split("&").filter((parameter) => parameter !== "");
  if (parameters.some((parameter) => parameter.startsWith("checksum=")))
    throw new PlinthError('the parameter "checksum" is not supported', {
      hint: "plinth.lock pins the archive's hash.",
    });
  const named = parameters.find((parameter) => parameter.startsWith("archive="));
  const format = named?.slice("archive=".length) ?? ARCHIVE_ENDING.exec(location)?.[1];
  if (format !== undefined && !ARCHIVE_FORMATS.includes(format))
    throw new PlinthError(`${format} archives are not supported`, { hint: "Use a zip or tar.gz file." });
  const url = [location, parameters.filter((parameter) => parameter !== named).join("&")].filter(Boolean).join("?");
  return { kind: format ? "archive" : "redirect", url, folder: insidePackage(folder) };
}

function insidePackage(folder: string): string {
  const path = posix.join(".", folder).replace(/\/$/, "");
  if (path.split("/")[0] === "..") throw new PlinthError("the folder after // must be inside the module's package");
  return path === "." ? "" : path;
}

function unsupported(method: string | undefined, location: string): PlinthError {
  const kind = /\.amazonaws\.com\//.test(location) ? "s3" : /googleapis\.com\//.test(location) ? "gcs" : method;
  if (kind !== undefined) {
    const hint = `${FORMS} Any other source works once \`tofu get\` has put it in .terraform/modules.`;
    return new PlinthError(`${kind} module sources are not supported`, { hint });
  }
  const hint = /^[\w./-]+$/.test(location) ? `For a folder, write "./${location}".` : FORMS;
  return new PlinthError("this is not a module source", { hint });
}
