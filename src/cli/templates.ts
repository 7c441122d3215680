import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE_ROOT } from "../api/installation.ts";
import { PlinthError } from "../model/diagnostic.ts";
import { didYouMean } from "../util/suggest.ts";

export const DEFAULT_TEMPLATE = "typescript";

/** Each folder here is a template. Its plinth.yaml has `name: ${PROJECT}` and a one-line `description`. */
const TEMPLATES = join(PACKAGE_ROOT, "templates");

export interface TemplateFile {
  readonly path: string;
  readonly render: (project: string) => string;
}

export function listTemplates(): { readonly name: string; readonly description: string }[] {
  const folders = readdirSync(TEMPLATES, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return folders.map(({ name }) => {
    const project = readFileSync(join(TEMPLATES, name, "plinth.yaml"), "utf8");
    return { name, description: /^description: (.*)$/m.exec(project)?.[1] ?? "" };
  });
}

export function templateFiles(template: string): TemplateFile[] {
  const names = listTemplates().map(({ name }) => name);
  if (!names.includes(template)) {
    throw new PlinthError(`there is no template ${JSON.stringify(template)}`, {
      hint: didYouMean(template, names) ?? `The templates are: ${names.join(", ")}.`,
    });
  }
  const folder = join(TEMPLATES, template);
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => statSync(join(folder, path)).isFile())
    .sort()
    .map((path) => ({
      // npm leaves a .gitignore out of a package.
      path: path === "gitignore" ? ".gitignore" : path,
      render: (project) => fillIn(readFileSync(join(folder, path), "utf8"), project),
    }));
}

function fillIn(text: string, project: string): string {
  // Unquoted, YAML would read a name like 2024 or `no` as something other than text.
  const plain = /^[A-Za-z][\w.-]*$/.test(project) && !/^(true|false|null|yes|no|on|off|y|n)$/i.test(project);
  return text
    .replace(/^name: \$\{PROJECT\}$/m, `name: ${plain ? project : JSON.stringify(project)}`)
    .replaceAll("${PROJECT}", project);
}
