import { annotationOf } from "../object.ts";
import type { Manifest } from "./manifest.ts";
import { problemAt } from "./parse.ts";

export const DEPENDS_ON = "config.kubernetes.io/depends-on";

export interface Dependency {
  readonly group: string;
  readonly kind: string;
  readonly namespace?: string | undefined;
  readonly name: string;
}

export function parseDependencies({ object, origin }: Manifest): Dependency[] {
  const entries = (annotationOf(object, DEPENDS_ON) ?? "").split(",").map((entry) => entry.trim());
  return entries.filter(Boolean).map((entry) => {
    const [, group = "", namespace, kind, name] =
      /^([^/]*)\/(?:namespaces\/([^/]+)\/)?([^/]+)\/([^/]+)$/.exec(entry) ?? [];
    if (kind && name) return { group, namespace, kind, name };
    throw problemAt(
      origin,
      `${DEPENDS_ON} cannot be read: ${entry}`,
      "Write GROUP/namespaces/NAMESPACE/KIND/NAME, or GROUP/KIND/NAME. The core group is empty.",
    );
  });
}

export function formatDependency({ group, namespace, kind, name }: Dependency): string {
  return [group, ...(namespace ? ["namespaces", namespace] : []), kind, name].join("/");
}
