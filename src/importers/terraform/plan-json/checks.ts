// The `checks` of a JSON plan: what the conditions of each block came to.

import { formatKey, formatModuleAddress, type ModuleAddress } from "../../../protocols/terraform/address.ts";
import type { CheckedBlock, CheckedInstance, CheckedNode } from "../../../runtimes/terraform/run/check-results.ts";

type Status = "pass" | "unknown" | "fail";

/** `show` takes the secrets out of a message. */
export function describeChecks(blocks: readonly CheckedBlock[], show: (text: string) => string): object[] | undefined {
  const described = blocks.map(({ node, complete, instances }) => {
    const statuses = [...instances.map(statusOf), complete ? "pass" : "unknown"];
    const module = node.graph.config.path.map((name) => ({ name }));
    return {
      address: { ...identify(node), ...locate(module, node.address) },
      status: ["fail", "unknown", "pass"].find((status) => statuses.includes(status)),
      instances: inOrder(instances.map((instance) => describeInstance(node, instance, show))),
    };
  });
  return inOrder(described);
}

interface Located {
  readonly module: string | undefined;
  readonly to_display: string;
}

interface DescribedInstance {
  readonly address: Located & { readonly instance_key: CheckedInstance["key"] };
  readonly status: Status;
  readonly problems: object[] | undefined;
}

function describeInstance(
  node: CheckedNode,
  instance: CheckedInstance,
  show: (text: string) => string,
): DescribedInstance {
  const { module, key, failures } = instance;
  const problems = failures.flatMap((message) => (message ? [{ message: show(message) }] : []));
  return {
    address: { instance_key: key, ...locate(module, node.address + formatKey(key)) },
    status: statusOf(instance),
    problems: problems.length > 0 ? problems : undefined,
  };
}

const statusOf = ({ allKnown, failures }: CheckedInstance): Status =>
  failures.length > 0 ? "fail" : allKnown ? "pass" : "unknown";

function identify(node: CheckedNode): object {
  if (node.kind === "check") return { kind: "check", name: node.check.name };
  if (node.kind === "output") return { kind: "output_value", name: node.output.name };
  if (node.kind === "validation") return { kind: "var", name: node.argument.variable.name };
  const { mode, type, name } = node.resource;
  return { kind: "resource", mode, type, name };
}

function locate(address: ModuleAddress, local: string): Located {
  const module = formatModuleAddress(address) || undefined;
  return { module, to_display: module ? `${module}.${local}` : local };
}

/** A plan leaves out an empty list. */
function inOrder(items: { readonly address: Located }[]): object[] | undefined {
  return items.length > 0 ? items.sort((a, b) => (a.address.to_display < b.address.to_display ? -1 : 1)) : undefined;
}
