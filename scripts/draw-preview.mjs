// Writes docs/preview.svg, the README's picture: what `plinth preview` prints on a terminal.
// Build first. It needs python3, for a pseudo-terminal.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stripVTControlCharacters } from "node:util";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const COLUMNS = 96;
const [CELL_WIDTH, LINE_HEIGHT, MARGIN] = [7.8, 17, 16];
const ESCAPE = "\x1b";
const COLOURS = { 31: "#ff7b72", 32: "#56d364", 33: "#e3b341", 34: "#79c0ff", 35: "#d2a8ff", 36: "#56d4dd" };
const STYLE_CHANGES = {
  1: { "font-weight": "bold" },
  2: { "fill-opacity": 0.6 },
  22: { "font-weight": undefined, "fill-opacity": undefined },
  39: { fill: undefined },
};
const IN_TERMINAL = `import pty, sys
pty.spawn(["sh", "-c", 'stty cols ${COLUMNS} rows 60; exec "$@"', "sh"] + sys.argv[1:])`;

const program = (stylesheet, title, more) => `import { ComponentResource } from "plinth";
import { File, Password } from "plinth/local";
const parent = new ComponentResource("acme:index:Site", "www");
new File("page", { path: "index.html", content: "${title}" }, { parent });
new File("style", { path: "${stylesheet}", content: "" }, { parent });
${more}`;

/** Deploys a small site, edits its program, and gives what the preview then sends to a terminal. */
function recordPreview(cwd) {
  const env = { PATH: process.env.PATH, TERM: "xterm-256color", PLINTH_HOME: join(cwd, "home") };
  const options = { cwd, env, encoding: "utf8", input: "", stdio: "pipe" };
  const bin = inRepository("dist/bin/plinth.js");
  writeFileSync(join(cwd, "plinth.yaml"), "name: site");
  writeFileSync(join(cwd, "index.ts"), program("style.css", "Hello", ""));
  execFileSync(process.execPath, [bin, "up", "--yes"], options);
  writeFileSync(join(cwd, "index.ts"), program("main.css", "Welcome", 'new Password("admin", {}, { parent });'));
  return execFileSync("python3", ["-c", IN_TERMINAL, process.execPath, bin, "preview"], options);
}

/** The lines that stay on the screen: the title, and what follows once the live tree has been erased. */
function finalScreen(output) {
  const text = output.replaceAll("\r", "");
  const rest = text.split(`${ESCAPE}[J${ESCAPE}[A`).at(-1);
  return [text.split("\n")[0], "", ...rest.replace(/^\n+/, "").trimEnd().split("\n")];
}

/** Every run of text is placed at its column, so that the picture lines up in any monospaced font. */
function drawLine(line, row) {
  let style = {};
  let column = 0;
  let spans = "";
  for (const [index, part] of line.split(new RegExp(`${ESCAPE}\\[(\\d+)m`)).entries()) {
    if (index % 2 === 1) {
      style = part === "0" ? {} : { ...style, ...(STYLE_CHANGES[part] ?? { fill: COLOURS[part] }) };
      continue;
    }
    const attributes = Object.entries(style).flatMap(([name, value]) => (value ? ` ${name}="${value}"` : []));
    for (const { 0: words, index: offset } of part.matchAll(/\S+( \S+)*/g)) {
      const escaped = words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
      spans += `<tspan x="${(MARGIN + (column + offset) * CELL_WIDTH).toFixed(1)}"${attributes.join("")}>${escaped}</tspan>`;
    }
    column += part.length;
  }
  return spans && `<text y="${MARGIN + (row + 1) * LINE_HEIGHT - 4}">${spans}</text>\n`;
}

function drawScreen(lines) {
  const longest = Math.max(...lines.map((line) => stripVTControlCharacters(line).length));
  const [width, height] = [Math.ceil(longest * CELL_WIDTH) + 2 * MARGIN, lines.length * LINE_HEIGHT + 2 * MARGIN];
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>plinth preview</title>
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
<g font-family="Menlo, DejaVu Sans Mono, Liberation Mono, monospace" font-size="13" fill="#e6edf3">
${lines.map(drawLine).join("")}</g>
</svg>
`;
}

const scratch = mkdtempSync(join(tmpdir(), "plinth-picture-"));
try {
  const lines = ["$ plinth preview", ...finalScreen(recordPreview(scratch))];
  writeFileSync(inRepository("docs/preview.svg"), drawScreen(lines));
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
