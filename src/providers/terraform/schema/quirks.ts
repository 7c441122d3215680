import { own } from "../../../model/value.ts";
import type { PropertyExceptions } from "./names.ts";

/**
 * What a provider's schema does not say, and the general rules cannot derive. Types are written without the
 * provider's prefix, data sources as `data.TYPE`, and the provider's settings as `provider`.
 */
export interface Quirks {
  /** Blocks that the provider limits to one item without saying so in its schema. For all tokens. */
  readonly singles?: ByType<readonly string[]>;

  // The rest is for the tokens of Pulumi's SDKs only.
  /** What a module's name stands for at the start of a type, if not just itself. */
  readonly modules?: { readonly [module: string]: readonly string[] };
  /** By `module:Name`. */
  readonly tokens?: { readonly [member: string]: string };
  readonly properties?: ByType<PropertyExceptions>;
  readonly naming?: ByType<Partial<Naming>>;
}

/** The attribute that names an object, and the form of a generated name. */
export interface Naming {
  readonly key: string;
  /** False where a made-up name would make no sense, as for a file or a DNS record. */
  readonly generated: boolean;
  readonly maxLength: number;
  readonly separator: string;
  readonly lowerCase: boolean;
}

type ByType<T> = { readonly [type: string]: T };

const ONE = { single: true } as const;
const FILE = { key: "filename", generated: false } as const;
const DATABASE = { maxLength: 63, separator: "", lowerCase: true } as const;

const AWS: Quirks = {
  modules: {
    cfg: ["config"],
    directconnect: ["dx"],
    ec2: ["ec2", ""],
    ec2clientvpn: ["ec2_client_vpn"],
    ec2transitgateway: ["ec2_transit_gateway", "ec2"],
    elb: ["elb", ""],
    rds: ["rds", "db"],
  },
  tokens: {
    "alb:LoadBalancer": "alb",
    "elb:LoadBalancer": "elb",
    "lb:LoadBalancer": "lb",
    "lb:getLoadBalancer": "lb",
    "s3:BucketObjectv2": "s3_object",
  },
  properties: {
    default_security_group: { ingress: { name: "ingress" }, egress: { name: "egress" } },
    eks_cluster: { certificate_authority: ONE },
    security_group: { ingress: { name: "ingress" }, egress: { name: "egress" } },
  },
  naming: {
    alb: { maxLength: 32 },
    alb_target_group: { maxLength: 32 },
    cloudwatch_event_rule: { maxLength: 64 },
    db_instance: { ...DATABASE, key: "identifier" },
    db_parameter_group: { lowerCase: true },
    db_subnet_group: { lowerCase: true },
    ecr_repository: { lowerCase: true },
    eks_cluster: { maxLength: 100 },
    eks_node_group: { key: "node_group_name", maxLength: 63 },
    elb: { maxLength: 32 },
    iam_group: { maxLength: 128 },
    iam_instance_profile: { maxLength: 128 },
    iam_policy: { maxLength: 128 },
    iam_role: { maxLength: 64 },
    iam_role_policy: { maxLength: 128 },
    iam_user: { maxLength: 64 },
    key_pair: { key: "key_name" },
    kms_alias: { generated: false },
    lambda_function: { key: "function_name", maxLength: 64 },
    launch_template: { maxLength: 125 },
    lb: { maxLength: 32 },
    lb_target_group: { maxLength: 32 },
    route53_record: { generated: false },
    s3_bucket: { key: "bucket", maxLength: 63, lowerCase: true },
    sqs_queue: { maxLength: 80 },
  },
};

const QUIRKS: { readonly [provider: string]: Quirks } = {
  aws: AWS,
  local: { naming: { file: FILE, sensitive_file: FILE } },
  tls: { singles: { provider: ["proxy"], cert_request: ["subject"], self_signed_cert: ["subject"] } },
};

export function quirksOf(address: string): Quirks {
  return own(QUIRKS, address.slice(address.lastIndexOf("/") + 1)) ?? {};
}
