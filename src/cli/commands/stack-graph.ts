import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { action, type StackFlag, subcommand } from "../define.ts";
import type { GraphOptions } from "../report/stack-graph.ts";
import type { Session } from "../session.ts";

interface Flags extends StackFlag, GraphOptions {
  readonly format: "dot" | "mermaid";
}

export function defineGraph(stack: Command, session: Session): void {
  const command = subcommand(stack, "graph [file]", "print the stack's graph, or write it to a file", [
    "plinth stack graph | dot -Tsvg > stack.svg",
    "plinth stack graph --format mermaid",
  ])
    .addOption(new Option("--format <format>", "the graph's language").choices(["dot", "mermaid"]).default("dot"))
    .option("--ignore-parent-edges", "leave out the edges from children to their parents")
    .option("--ignore-dependency-edges", "leave out the edges to dependencies and providers");

  action<Flags, [string?]>(command, async (flags, file) => {
    const { dotLines, graphOf, mermaidLines } = await import("../report/stack-graph.ts");
    const graph = graphOf(await (await session.openStack(flags.stack)).resources(), flags);
    const lines = flags.format === "dot" ? dotLines(graph) : mermaidLines(graph);
    if (file === undefined) return session.out.lines(lines);
    await writeFile(resolve(session.cwd, file), `${lines.join("\n")}\n`);
    session.say(`Wrote the graph to ${file}.`);
  });
}
