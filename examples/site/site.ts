import * as plinth from "plinth";
import * as local from "plinth/local";

export interface SiteArgs {
  title: string;
  /** The stylesheet's file name. */
  stylesheet: string;
}

/** A page, its stylesheet, an admin password, and a checksum of the page. */
export class Site extends plinth.ComponentResource {
  readonly checksum: plinth.Output<string>;
  readonly adminPassword: plinth.Output<string>;

  constructor(name: string, args: SiteArgs, options?: plinth.ComponentResourceOptions) {
    super("site:index:Site", name, {}, options);
    const child = { parent: this };

    new local.File(
      `${name}-style`,
      { path: `public/${args.stylesheet}`, content: "body { font-family: sans-serif; }\n" },
      child,
    );
    const page = new local.File(`${name}-page`, { path: "public/index.html", content: render(args) }, child);

    // The password is a secret, so the file's content is one too: encrypted in the state, and hidden in diffs.
    const password = new local.Password(`${name}-password`, { length: 24, special: false }, child);
    new local.File(`${name}-env`, { path: ".env", content: plinth.interpolate`ADMIN=${password.result}\n` }, child);

    // The trigger makes it wait for the page, and run again when that changes.
    const checksum = new local.Command(
      `${name}-checksum`,
      { create: "cksum < public/index.html | cut -d ' ' -f 1", triggers: [page.sha256] },
      child,
    );

    this.checksum = checksum.stdout;
    this.adminPassword = password.result;
    this.registerOutputs({ checksum: this.checksum, adminPassword: this.adminPassword });
  }
}

const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function render({ title, stylesheet }: SiteArgs): string {
  return `<!doctype html>
<html lang="en">
  <meta charset="utf-8">
  <link rel="stylesheet" href="${escapeHtml(stylesheet)}">
  <title>${escapeHtml(title)}</title>
  <p>This page was written by a program.</p>
</html>
`;
}
