// Pulumi's AWS SDK 6, the EKS component that is built on it, and the Terraform provider that it matches.
import { awsMirror } from "./terraform.ts";
import { npmPackages, virtualenv } from "./tools.ts";

export const AWS_SDK_6 = "6.83.4";
export const AWS_PROVIDER_5 = "5.100.0";
const EKS_VERSION = "2.8.1";

/** A mirror that holds only the provider that {@link AWS_SDK_6} was generated from. */
export const awsMirror5 = () => awsMirror(AWS_PROVIDER_5);

/** A folder whose node_modules has `@pulumi/eks`, with its plugin, and `@pulumi/aws` 6. */
export const eksNodePackages = () =>
  npmPackages("pulumi-eks-node", [
    `@pulumi/eks@${EKS_VERSION}`,
    `@pulumi/aws@${AWS_SDK_6}`,
    "@pulumi/kubernetes@4.34.2",
    "@pulumi/pulumi@3.248.0",
  ]);

/** A virtualenv with the same SDKs for Python. */
export const eksPython = () =>
  virtualenv("pulumi-eks-python", [
    `pulumi-eks==${EKS_VERSION}`,
    `pulumi-aws==${AWS_SDK_6}`,
    "pulumi-kubernetes==4.34.2",
    "pulumi==3.248.0",
  ]);

/** Its bin/ holds `aws`, whose version the EKS plugin checks. */
export const awsCli = () => virtualenv("aws-cli", ["awscli==1.46.3"]);
