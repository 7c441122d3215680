import { type Files, testProject } from "../../support/cli.ts";

/** The program's own lines start at line 3. */
export const program = (body: string) => ({
  "index.ts": `import * as plinth from "plinth";\nimport * as local from "plinth/local";\n${body}\n`,
});

export const app = (body: string, files: Files = {}) =>
  testProject({ "plinth.yaml": "name: app\n", ...program(body), ...files });

export const file = (name: string, options = "{}") =>
  `new local.File("${name}", { path: "${name}.txt", content: "${name}" }, ${options});`;

/** `slow` writes its process ID to `started`, and runs until there is a file `go`. `after.txt` waits for it. */
export const SLOW = `
const slow = new local.Command("slow", {
  create: "echo $$ > pid; mv pid started; while [ ! -e go ]; do sleep 0.05; done; touch finished",
});
${file("after", "{ dependsOn: [slow] }")}`;

export const UP = ["up", "--yes", "--skip-preview"];
