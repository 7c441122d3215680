import { ComponentResource, type ComponentResourceOptions, type Output } from "plinth";
import { ConfigGroup, KubernetesObject } from "plinth/kubernetes";
import { Certificate } from "#certificate";

/** The manifests of a web server, with a certificate from a Terraform module. */
export class Website extends ComponentResource {
  readonly expiresAt: Output<string>;

  constructor(name: string, args: { hostName: string }, options?: ComponentResourceOptions) {
    super("mixed:index:Website", name, args, options);
    const certificate = new Certificate(`${name}-certificate`, { hostName: args.hostName }, { parent: this });
    const secret = new KubernetesObject(
      `${name}-tls`,
      {
        apiVersion: "v1",
        kind: "Secret",
        type: "kubernetes.io/tls",
        metadata: { name: "web-tls" },
        stringData: { "tls.crt": certificate.certificatePem, "tls.key": certificate.keyPem },
      },
      { parent: this },
    );
    new ConfigGroup(`${name}-manifests`, { files: ["manifests/*.yaml"] }, { parent: this, dependsOn: [secret] });
    this.expiresAt = certificate.expiresAt;
    this.registerOutputs({ expiresAt: this.expiresAt });
  }
}
