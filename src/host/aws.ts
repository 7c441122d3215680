import { isPlinthError, messageOf, PlinthError } from "../model/diagnostic.ts";
import { didYouMean } from "../util/suggest.ts";
import { AwsHttpHandler } from "./aws-http.ts";
import { connectionHint } from "./http/policy.ts";
import type { Environment } from "./installation.ts";

/** What every AWS client is made with. */
export interface AwsClientOptions {
  readonly region: string | undefined;
  readonly endpoint: string | undefined;
  readonly profile: string | undefined;
  readonly credentials: { accessKeyId: string; secretAccessKey: string; sessionToken?: string } | undefined;
  readonly maxAttempts: number;
  readonly requestHandler: AwsHttpHandler;
  /** For the clients that fetch credentials from STS and single sign-on. */
  readonly clientConfig: { readonly requestHandler: AwsHttpHandler };
}

/** `awssdk` picks a client library in Pulumi, and is accepted so that its URLs work. */
const COMMON_PARAMETERS = ["region", "endpoint", "profile", "disableSSL", "awssdk"];

/**
 * From a URL's parameters, as Pulumi spells them, and then the stack's environment. What is left open, the SDK's own
 * chain finds: profiles, single sign-on, web identity, and container and instance roles.
 */
export function awsClientOptions(
  service: "S3" | "KMS" | "STS",
  parameters: URLSearchParams,
  environment: Environment,
  own: readonly string[] = [],
): AwsClientOptions {
  const known = [...COMMON_PARAMETERS, ...own];
  const stray = [...parameters.keys()].find((name) => !known.includes(name));
  if (stray !== undefined) {
    throw new PlinthError(`the ${service} URL has the parameter "${stray}", which is not supported`, {
      hint: didYouMean(stray, known) ?? `It takes ${known.join(", ")}.`,
    });
  }
  const {
    AWS_ACCESS_KEY_ID: accessKeyId,
    AWS_SECRET_ACCESS_KEY: secretAccessKey,
    AWS_SESSION_TOKEN: sessionToken,
  } = environment;
  const named = parameters.get("profile") || undefined;
  const address =
    parameters.get("endpoint") ||
    environment[`AWS_ENDPOINT_URL_${service}`] ||
    environment.AWS_ENDPOINT_URL ||
    undefined;
  const scheme = parameters.get("disableSSL") === "true" ? "http" : "https";
  const profile = named ?? environment.AWS_PROFILE;
  const requestHandler = new AwsHttpHandler(environment, profile);
  return {
    region:
      parameters.get("region") || environment.AWS_REGION || environment.AWS_DEFAULT_REGION || (address && "us-east-1"),
    endpoint: address && (address.includes("://") ? address : `${scheme}://${address}`),
    profile,
    credentials: !named && accessKeyId && secretAccessKey ? { accessKeyId, secretAccessKey, sessionToken } : undefined,
    // With the SDK's backoff, these take some seconds in all.
    maxAttempts: 8,
    requestHandler,
    clientConfig: { requestHandler },
  };
}

/** `hint` is for an error that the service itself gave. */
export function awsFailure(what: string, error: unknown, hint: string): PlinthError {
  if (isPlinthError(error)) return error;
  return new PlinthError(`${what} cannot be used: ${messageOf(error) || (error as Error).name}`, {
    hint: connectionHint(error, "AWS_CA_BUNDLE") ?? hint,
  });
}

const NO_NODE_NOTICE = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";

/**
 * Makes a client without the SDK's notice that its later releases drop Node 20. That concerns the versions which
 * package.json pins, and not the user. The SDK looks once, synchronously, and only at the real environment.
 */
export function quietly<Client>(make: () => Client): Client {
  if (process.env[NO_NODE_NOTICE] !== undefined) return make();
  process.env[NO_NODE_NOTICE] = "true";
  try {
    return make();
  } finally {
    delete process.env[NO_NODE_NOTICE];
  }
}
