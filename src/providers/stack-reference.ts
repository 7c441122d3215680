import { PlinthError } from "../model/diagnostic.ts";
import { completeProvider } from "../model/partial-provider.ts";
import type { ProviderPackage, ResourceState, Subject } from "../model/provider.ts";
import { STACK_REFERENCE_TYPE } from "../model/urn.ts";
import type { ValueMap } from "../model/value.ts";
import { containsSecret } from "../model/value-walk.ts";

/** The `pulumi` package. It serves one type, which can only be read: the outputs of another stack. */
export function stackReferencePackage(outputsOf: (stack: string) => Promise<ValueMap>): ProviderPackage {
  const refuse = async (token: string): Promise<never> => {
    throw new PlinthError(
      token === STACK_REFERENCE_TYPE
        ? "a stack reference can only be read, with the other stack's name as its `id`"
        : `the pulumi package has no ${JSON.stringify(token)}`,
    );
  };
  const read = async ({ type }: Subject, name: string): Promise<ResourceState> => {
    if (type !== STACK_REFERENCE_TYPE) return refuse(type);
    const outputs = await outputsOf(name);
    const secretOutputNames = Object.entries(outputs).flatMap(([key, value]) => (containsSecret(value) ? [key] : []));
    return { id: name, inputs: { name }, outputs: { name, outputs, secretOutputNames: secretOutputNames.sort() } };
  };

  const provider = completeProvider(refuse, {
    import: (request) => (request.purpose === "read" ? read(request, request.id) : refuse(request.type)),
    read: (request) => read(request, request.prior.id),
  });
  return { identity: { name: "pulumi", implementation: "builtin" }, shareable: true, instantiate: () => provider };
}
