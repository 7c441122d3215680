import { own } from "../../../model/value.ts";
import { NAMING } from "./aws/naming.ts";
import { PROPERTIES, PROPERTIES_OF_5 } from "./aws/properties.ts";
import { DELETED_FIRST } from "./aws/replacement.ts";
import { MODULES, TOKENS } from "./aws/tokens.ts";

/**
 * What a provider's schema does not say, and the general rules cannot derive. Types are written without the
 * provider's prefix, data sources as `data.TYPE`, and the provider's settings as `provider`.
 */
export interface Quirks {
  /** Blocks that the provider limits to one item without saying so in its schema. For all tokens. */
  readonly singles?: ByType<string>;
  /** It opens the files that inputs name only when it applies a change, so a plan needs no copy of an asset. */
  readonly readsFilesOnApply?: boolean;
  readonly contents?: ByType<Content>;
  /** Settings that are optional only because the environment may give them, with the error that it did not. */
  readonly needed?: readonly { readonly name: string; readonly description: string; readonly error: RegExp }[];

  // The rest is for the tokens of Pulumi's SDKs only.
  /** What a module's name stands for at the start of a type, if not just itself. */
  readonly modules?: { readonly [module: string]: readonly string[] };
  /** Modules in which a class was issued again with `V2` after its name, for the same type. */
  readonly reissued?: readonly string[];
  /** A function whose name does not start with `get` is written `Name()`. */
  readonly tokens?: { readonly [module: string]: { readonly [member: string]: string } };
  /** See `Conventions`. Terraform's plugin framework keeps its limits out of the schema, and most are one. */
  readonly singleBlocks?: boolean;
  /** For `parseExceptions`. By the name of a class instead, where two classes show one type differently. */
  readonly properties?: ByType<string>;
  readonly naming?: ByType<Partial<Naming>>;
  /** Types whose replacement cannot exist beside the old object, whatever their names. */
  readonly deletedFirst?: readonly string[];
}

/** How a read shows that content which was uploaded has been replaced. */
export interface Content {
  readonly digest: string;
  /** The attributes that hold the content as text. */
  readonly inline?: readonly string[];
}

/** The attribute that names an object, and the form of a generated name. */
export interface Naming {
  readonly key: string;
  /** False where a made-up name would make no sense, as for a file or a DNS record. */
  readonly generated: boolean;
  readonly maxLength: number;
  readonly separator: string;
  readonly lowerCase: boolean;
  /** The resource's own name is used as it is, as for the key of an object in a bucket. */
  readonly exact?: boolean;
  /** The random part holds no digits. */
  readonly lettersOnly?: boolean;
  /** The name has to end in `text` exactly when the attribute `when` is true. */
  readonly ending?: { readonly text: string; readonly when: string };
}

type ByType<T> = { readonly [type: string]: T };

const FILE = { key: "filename", generated: false } as const;

const S3_CONTENT: Content = { digest: "etag", inline: ["content", "content_base64"] };

const AWS: Quirks = {
  modules: MODULES,
  reissued: ["s3"],
  tokens: TOKENS,
  singleBlocks: true,
  properties: PROPERTIES,
  readsFilesOnApply: true,
  contents: { lambda_function: { digest: "code_sha256" }, s3_bucket_object: S3_CONTENT, s3_object: S3_CONTENT },
  needed: [
    {
      name: "region",
      description: "Neither AWS_REGION nor the AWS profile gives a region, such as us-west-2.",
      error: /invalid AWS Region: *$|Missing Region|an AWS region is required/im,
    },
  ],
  naming: NAMING,
  deletedFirst: DELETED_FIRST,
};

const QUIRKS: { readonly [provider: string]: Quirks } = {
  aws: AWS,
  local: { naming: { file: FILE, sensitive_file: FILE } },
  tls: { singles: { provider: "proxy", cert_request: "subject", self_signed_cert: "subject" } },
};

export function quirksOf(address: string, version: string): Quirks {
  const quirks = own(QUIRKS, address.slice(address.lastIndexOf("/") + 1)) ?? {};
  if (quirks !== AWS || Number.parseInt(version, 10) > 5) return quirks;
  const amended = Object.entries(PROPERTIES_OF_5).map(([type, words]) => [
    type,
    `${own(PROPERTIES, type) ?? ""} ${words}`,
  ]);
  return { ...AWS, properties: { ...PROPERTIES, ...Object.fromEntries(amended) } };
}
