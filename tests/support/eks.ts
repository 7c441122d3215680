// Reads what `plinth preview --diff` prints, and asks moto what is in a region.

export interface ShownStep {
  type: string;
  name: string;
  op: string;
  provider?: string;
  /** The lines under its heading. */
  details: string;
}

export function shownSteps(text: string): ShownStep[] {
  const [, ...parts] = text.split("\nOutputs:")[0]!.split(/^ *\S+ {2}(\S+) "(.+)": (\S+)$/m);
  return Array.from({ length: parts.length / 4 }, (_, index) => {
    const [type, name, op, details] = parts.slice(index * 4) as [string, string, string, string];
    return { type, name, op, provider: /^ +provider: (\S+)/m.exec(details)?.[1], details };
  });
}

/** One region, through moto's own API. It takes the region from the signature's scope, and checks no signature. */
export function motoRegion(url: string, region: string) {
  const ask = async (service: string, path: string) => {
    const authorization = `AWS4-HMAC-SHA256 Credential=test/20240101/${region}/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    const response = await fetch(`${url}/${path}`, { headers: { authorization } });
    const text = await response.text();
    if (!response.ok) throw new Error(`moto answered ${response.status} to ${path}: ${text}`);
    return text;
  };
  const tags = (xml: string, tag: string) =>
    [...xml.matchAll(new RegExp(`<${tag}>([^<]+)<`, "g"))].map(([, text]) => text!);
  const ec2 = async (action: string, tag: string) =>
    tags(await ask("ec2", `?Action=${action}&Version=2016-11-15`), tag);
  const eks = async (path: string) => JSON.parse(await ask("eks", path));
  return {
    eks,
    clusters: async (): Promise<string[]> => (await eks("clusters")).clusters,
    subnets: async () => (await ec2("DescribeSubnets", "subnetId")).sort(),
    /** Their descriptions, without those of the default groups. */
    securityGroups: async () =>
      (await ec2("DescribeSecurityGroups", "groupDescription")).filter((text) => !text.startsWith("default")).sort(),
    roles: async () => tags(await ask("iam", "?Action=ListRoles&Version=2010-05-08"), "RoleName"),
  };
}

export const subnetsIn = (text: string) => [...new Set(text.match(/subnet-[0-9a-f]+/g))].sort();
