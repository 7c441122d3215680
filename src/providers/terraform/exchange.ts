import { type Diagnostic, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import type { CallContext } from "../../model/provider.ts";
import { isUncertainFailure, UncertainFailure } from "../../model/provider-error.ts";
import { isMap, type Value, type ValueMap } from "../../model/value.ts";
import { identical } from "../../model/value-walk.ts";
import type { MethodName, RequestOf, ResponseOf } from "../../protocols/terraform/client.ts";
import { isError, toDiagnostic } from "../../protocols/terraform/diagnostics.ts";
import type { DynamicValue, Diagnostic as WireDiagnostic } from "../../protocols/terraform/gen/calls.ts";
import type { ObjectType } from "../../protocols/terraform/type.ts";
import { pack, unpack } from "../../protocols/terraform/values/wire.ts";
import type { ProviderConnection } from "./connection.ts";
import { storable, toProperties, withoutWriteOnly } from "./values/properties.ts";
import { scrubber } from "./values/secrets.ts";

/** One config is sent to be validated, planned and applied. */
const packedStates = new WeakMap<ValueMap, { readonly type: ObjectType; readonly packed: DynamicValue }>();

/** The calls that one operation makes about one object. No message leaves it with that object's secrets in it. */
export class Exchange<Subject extends { readonly type: ObjectType }> {
  readonly connection: ProviderConnection;
  readonly subject: Subject;
  readonly context: CallContext;
  /** The `provider_meta` of the module that declares the object. */
  meta: DynamicValue | undefined;
  readonly #properties: ValueMap[];
  readonly #states: ValueMap[] = [];

  /** `properties` are the inputs and outputs that may hold secrets. */
  constructor(
    connection: ProviderConnection,
    subject: Subject,
    context: CallContext,
    properties: readonly (ValueMap | undefined)[],
  ) {
    this.connection = connection;
    this.subject = subject;
    this.context = context;
    this.#properties = properties.filter((map) => map !== undefined);
  }

  async call<Name extends MethodName>(
    name: Name,
    request: RequestOf<Name>,
    signal: AbortSignal | null = this.context.signal,
  ): Promise<ResponseOf<Name>> {
    try {
      return await (await this.connection.client()).call(name, request, signal ?? undefined);
    } catch (error) {
      if (!isPlinthError(error)) throw error;
      const scrub = this.scrubber();
      const diagnostics = error.diagnostics.map(({ message, detail, ...rest }) => ({
        ...rest,
        message: scrub(message),
        detail: detail && scrub(detail),
      }));
      throw isUncertainFailure(error) ? new UncertainFailure(diagnostics) : new PlinthError(diagnostics);
    }
  }

  pack(state: Value): DynamicValue {
    const { type } = this.subject;
    if (!isMap(state)) return pack(type, state);
    const known = packedStates.get(state);
    if (known?.type === type) return known.packed;
    const packed = pack(type, state);
    packedStates.set(state, { type, packed });
    return packed;
  }

  unpack(packed: DynamicValue | undefined): ValueMap | null {
    const state = withoutWriteOnly(this.subject.type, unpack(this.subject.type, packed));
    if (state) this.#states.push(state);
    return state;
  }

  /** Gives `sent` itself if it came back as it was, as it does from most reads and plans. */
  unpackUnlessSame(packed: DynamicValue | undefined, sent: ValueMap): ValueMap | null {
    if (packed && Buffer.compare(packed.msgpack, this.pack(sent).msgpack) === 0) return sent;
    // A provider writes a map's entries in any order.
    const state = this.unpack(packed);
    return identical(state, sent) ? sent : state;
  }

  /** Logs the warnings and returns the errors. */
  errorsIn(diagnostics: readonly WireDiagnostic[]): Diagnostic[] {
    if (diagnostics.length === 0) return [];
    const scrub = this.scrubber();
    const convert = (diagnostic: WireDiagnostic): Diagnostic => toDiagnostic(diagnostic, this.subject.type, scrub);
    for (const diagnostic of diagnostics) if (!isError(diagnostic)) this.context.log(convert(diagnostic));
    return diagnostics.filter(isError).map(convert);
  }

  /** Logs the warnings and throws the errors. */
  check<Response extends { readonly diagnostics: readonly WireDiagnostic[] }>(response: Response): Response {
    const errors = this.errorsIn(response.diagnostics);
    if (errors.length > 0) throw new PlinthError(errors);
    return response;
  }

  scrubber(): (text: string) => string {
    const { type } = this.subject;
    const properties = [...this.#properties, ...this.#states.map((state) => toProperties(type, state))];
    return scrubber([this.connection.settings, ...properties.map((map) => storable(type, map, "mark"))]);
  }
}
