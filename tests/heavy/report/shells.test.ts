import { expect, test } from "vitest";
import { app } from "../../integration/cli/programs.ts";
import { putOnPath } from "../../support/manual.ts";
import { onPath } from "./programs.ts";

const IN_TERMINAL = `import pty, sys; pty.spawn(["sh", "-c", 'stty cols 200 rows 24; exec "$@"', "sh"] + sys.argv[1:])`;

for (const [shell, args, setUp] of [
  ["bash", ["--norc", "-i"], 'eval "$(plinth completion bash)"'],
  ["zsh", ["-f", "-i"], 'autoload compinit; compinit -u -D; eval "$(plinth completion zsh)"'],
  ["fish", ["--no-config", "-i"], "plinth completion fish | source"],
] as const) {
  test.skipIf(!onPath(shell))(
    `Tab completes commands, flags, choices, stacks and files in ${shell}`,
    async () => {
      const project = app("", { "saved plan.json": "" });
      await project.ok(["stack", "init", "production"]);
      putOnPath(project);
      const terminal = project.spawn("python3", ["-c", IN_TERMINAL, shell, ...args], {
        HOME: project.root,
        TERM: "dumb",
      });
      terminal.type(`${setUp}; touch ready\n`);
      await terminal.reaches(() => project.exists("ready"));
      // Only Tab's questions reach the real command: a line that is entered has its words written down.
      const record = `#!/bin/sh\nif [ "$1" = completion ]; then exec '${project.root}/bin/plinth' "$@"; fi\nprintf '%s|' "$@" > draft; mv draft entered\n`;
      project.write({ "spy/plinth": record });
      terminal.type(`chmod +x spy/plinth; export PATH="$PWD/spy:$PATH"; hash -r; touch spying\n`);
      await terminal.reaches(() => project.exists("spying"));
      terminal.type("plinth prev\t--form\tma\t--stack pr\t--color=ne\t--save-plan sav\t\n");
      await terminal.reaches(() => project.exists("entered"));
      expect(project.read("entered")).toBe(
        "preview|--format|markdown|--stack|production|--color=never|--save-plan|saved plan.json|",
      );
      terminal.type("exit\n");
      await terminal.done;
    },
    120_000,
  );
}
