import { t } from "../../sdk/package/builder.ts";
import { definePackage } from "../../sdk/package/define.ts";
import { releaseClaims } from "./claims.ts";
import { command } from "./command.ts";
import { directory } from "./directory.ts";
import { file } from "./file.ts";
import { password, randomId } from "./random.ts";
import { Root } from "./root.ts";

export const local = definePackage({
  name: "local",
  description: "Files, folders, commands and random values on the machine that runs the deployment.",
  config: {
    root: t
      .string()
      .default(".")
      .replaceOnChange()
      .describe("The folder that paths are relative to and cannot leave. It is itself relative to the project."),
  },
  diffConfig: (prior, next, { directory: project }) =>
    new Root(project, prior.root).path === new Root(project, next.root).path ? "same" : "different",
  configure: ({ root }, { directory: project }) => new Root(project, root),
  close: releaseClaims,
  resources: { File: file, Directory: directory, Command: command, Password: password, RandomId: randomId },
});
