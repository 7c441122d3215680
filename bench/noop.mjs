/** The files of a project whose provider does nothing. `program` may use `plinth` and `noop`. */
export const noopProject = (program) => ({
  "plinth.yaml": "name: bench\npackages:\n  noop: ./noop.ts\n",
  "noop.ts": `
    import { definePackage, t } from "plinth";
    export default definePackage({ name: "noop", resources: { Thing: { inputs: { payload: t.string() }, create() {} } } });`,
  "index.ts": `import * as plinth from "plinth";\nimport noop from "./noop.ts";\n${program}`,
});
