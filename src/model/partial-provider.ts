import type { Provider } from "./provider.ts";

const nothing = async (): Promise<undefined> => undefined;

/**
 * Fills in the methods that a provider leaves out. By default it has no settings and no schema, and starts nothing. A
 * call about a type or function that it has no method for goes to `refuse`, with that token.
 */
export function completeProvider<Given extends Partial<Provider>>(
  refuse: (token: string) => Promise<never>,
  given: Given,
): Given & Provider {
  const refuseType = ({ type }: { readonly type: string }): Promise<never> => refuse(type);
  const defaults: Provider = {
    checkConfig: async () => ({}),
    diffConfig: async () => "same",
    configure: nothing,
    plan: refuseType,
    apply: refuseType,
    read: refuseType,
    import: refuseType,
    delete: refuseType,
    invoke: (token) => refuse(token),
    construct: ({ goal }) => refuse(goal.type),
    call: ({ call }) => refuse(call.token),
    schema: nothing,
    cancel: nothing,
    close: nothing,
  };
  // The defaults go onto the object itself, so that a class keeps its private fields.
  const missing = Object.entries(defaults).filter(([name]) => !(name in given));
  return Object.assign(given, Object.fromEntries(missing)) as Given & Provider;
}
