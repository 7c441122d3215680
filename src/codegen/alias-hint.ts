import { parseUrn, type Urn, type UrnParts } from "../model/urn.ts";

/** How one language writes the `aliases` option. None names the stack, so the alias holds in every stack. */
interface Spelling {
  renamed(name: string): string;
  /** From the top of the program into a component. */
  moved(name: string): string;
  other(was: UrnParts): string;
}

const quote = JSON.stringify;

const typescript = (prefix: string): Spelling => ({
  renamed: (name) => `aliases: [{ name: ${quote(name)} }]`,
  moved: (name) => `aliases: [{ name: ${quote(name)}, parent: ${prefix}rootStackResource }]`,
  other: ({ name, qualifiedType }) => `aliases: [${prefix}createUrn(${quote(name)}, ${quote(qualifiedType)})]`,
});

const SPELLINGS = new Map<string, Spelling>(
  Object.entries({
    plinth: typescript(""),
    nodejs: typescript("pulumi."),
    python: {
      renamed: (name) => `aliases=[pulumi.Alias(name=${quote(name)})]`,
      moved: (name) => `aliases=[pulumi.Alias(name=${quote(name)}, parent=pulumi.ROOT_STACK_RESOURCE)]`,
      other: ({ name, qualifiedType }) => `aliases=[pulumi.create_urn(${quote(name)}, ${quote(qualifiedType)})]`,
    },
    go: {
      renamed: (name) => `pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(${quote(name)})}})`,
      moved: (name) =>
        `pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(${quote(name)}), NoParent: pulumi.Bool(true)}})`,
      other: ({ name, qualifiedType }) =>
        `pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN("urn:pulumi:" + ctx.Stack() + "::" + ctx.Project() + ${quote(`::${qualifiedType}::${name}`)})}})`,
    },
  } satisfies Record<string, Spelling>),
);

const YAML: Spelling = {
  renamed: (name) => `aliases: [{ name: ${quote(name)} }]`,
  moved: (name) => `aliases: [{ name: ${quote(name)}, noParent: true }]`,
  other: ({ name, qualifiedType }) =>
    `aliases: [${quote(`urn:pulumi:\${pulumi.stack}::\${pulumi.project}::${qualifiedType}::${name}`)}]`,
};

/** What to write so that the resource `to` keeps the object of `from`. A language that is not known gets YAML's form. */
export function aliasHint(runtime: string, from: Urn, to: Urn): string {
  const [was, is] = [parseUrn(from), parseUrn(to)];
  const { renamed, moved, other } = SPELLINGS.get(runtime) ?? YAML;
  const option =
    was.qualifiedType === is.qualifiedType
      ? renamed(was.name)
      : was.qualifiedType === is.type
        ? moved(was.name)
        : other(was);
  return `If it was renamed or moved, keep it with the option: ${option}`;
}
