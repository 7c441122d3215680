import { describe, expect, test } from "vitest";
import { isSecret, secretOf } from "../../../src/model/value.ts";
import { Inheritance } from "../../../src/protocols/pulumi/plugin-server/inheritance.ts";
import { packState, unpackState } from "../../../src/protocols/pulumi/plugin-server/notes.ts";
import { urnFor } from "../../support/provider-driver.ts";

describe("inheritance under Pulumi's engine", () => {
  const [east, west, cluster] = [
    urnFor("pulumi:providers:aws", "east"),
    urnFor("pulumi:providers:aws", "west"),
    urnFor("pulumi:providers:kubernetes", "cluster"),
  ];
  const outer = urnFor("kit:index:Site", "outer");

  test("a child's own provider and options win, and the rest of the map is kept", () => {
    const inheritance = new Inheritance();
    inheritance.record(outer, undefined, { providers: [east, cluster], protect: true, retainOnDelete: true }, true);
    const resolved = inheritance.resolve(outer, { provider: west, protect: false });
    expect(resolved).toMatchObject({ providers: [west, cluster], protect: false, retainOnDelete: true });
    expect(inheritance.providerFor("kubernetes:core/v1:Pod", resolved)).toBe(cluster);
    expect(inheritance.providerFor("tls:index:Key", resolved)).toBeUndefined();
  });
});

describe("the notes that ride among a served resource's outputs", () => {
  const state = { id: "7", inputs: { name: "made-up" }, outputs: { size: 1 }, private: { lid: "tin" } };

  test("they give back the whole state", () => {
    expect(unpackState(packState({ ...state, unfinished: "create" }), "other", {})).toEqual({
      ...state,
      unfinished: "create",
    });
  });

  test("what an engine has made secret as a whole stays secret", () => {
    const { inputs } = unpackState({ __plinth: secretOf({ id: "7", inputs: state.inputs }) }, "7", {});
    expect(isSecret(inputs.name)).toBe(true);
  });

  test("a resource that another plugin made has the engine's own ID and inputs", () => {
    expect(unpackState({ size: 1 }, "9", { a: 1 })).toEqual({ id: "9", inputs: { a: 1 }, outputs: { size: 1 } });
  });
});
