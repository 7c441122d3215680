import { type Command, Option } from "commander";
import { type AddOptions, addPackage } from "../../api/index.ts";
import { action, jsonOption, withExamples } from "../define.ts";
import type { Session } from "../session.ts";

interface Flags extends Pick<AddOptions, "name" | "language" | "fromCluster" | "crds"> {
  readonly json?: boolean;
}

export function define(command: Command, session: Session): void {
  command
    .argument(
      "<package>",
      "a Terraform provider or module[@CONSTRAINT], pulumi:NAME[@VERSION], ./PATH, or a listed name",
    )
    .option("--name <name>", "what to list it as; by default its own name")
    .addOption(
      new Option("--language <language>", "of the bindings; by default the program's").choices([
        "typescript",
        "python",
      ]),
    )
    .option("--from-cluster [context]", "for kubernetes: make classes for the kinds that the cluster serves")
    .option("--crds <files...>", "for kubernetes: make classes for the CustomResourceDefinitions in these files")
    .addOption(jsonOption());
  withExamples(command, [
    "plinth add hashicorp/aws",
    "plinth add 'hashicorp/tls@~> 4.1'",
    "plinth add terraform-aws-modules/vpc/aws",
    "plinth add pulumi:random@4.18.0",
    "plinth add kubernetes --from-cluster",
    "plinth add ./providers/acme.ts --language python",
  ]);

  action<Flags, [string]>(command, async ({ name, language, fromCluster, crds, json }, wanted) => {
    const added = await addPackage({ ...session.projectOptions, package: wanted, name, language, fromCluster, crds });
    if (json) return session.json(added);
    session.say(
      `Added ${[added.name, added.version].filter(Boolean).join(" ")}${added.source ? ` from ${added.source}` : ""}`,
    );
    for (const { language, module, folder } of added.bindings) {
      const whole = added.kind === "terraform-module";
      const imported = whole ? `* as modules from "${module}"` : `{ Provider } from "${module}/Provider"`;
      const use = `import ${language === "python" ? module : imported}`;
      session.say(`Its bindings are in ${folder}. For example: ${use}`);
    }
  });
}
