import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const packageOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0];

/** The notices that must go with a bundle of these files. */
export function licences(files) {
  const folders = [...new Set(files.flatMap((file) => packageOf(file) ?? []))].sort();
  const notices = folders.map((folder) => {
    const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
    const text = file
      ? readFileSync(join(folder, file), "utf8")
      : headers(files.filter((each) => packageOf(each) === folder)) ||
        standardText(license, author) ||
        readmeSection(folder);
    if (!text) throw new Error(`${name} would be bundled without its licence text: move it to "dependencies"`);
    return `${name} ${version} (${license})\n\n${text}`;
  });
  return notices.join(`\n${"-".repeat(80)}\n`);
}

/** For a package that has its notices at the top of its files only. */
function headers(files) {
  const found = files.flatMap((file) => /^\/\/ Copyright.*\n(?:\/\/.*\n)+/.exec(readFileSync(file, "utf8"))?.[0] ?? []);
  return [...new Set(found)].join("\n").replace(/^\/\/ ?/gm, "");
}

/** Plinth's own licence is the Apache License, so its text is in the package already. */
function standardText(license, author) {
  return license === "Apache-2.0" && `By ${author?.name ?? author}. The text of the licence is in the file LICENSE.\n`;
}

function readmeSection(folder) {
  const readme = readdirSync(folder).find((each) => /^readme/i.test(each));
  return readme && /^Copyright[\s\S]*/im.exec(readFileSync(join(folder, readme), "utf8"))?.[0];
}
