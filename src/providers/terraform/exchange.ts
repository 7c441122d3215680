import { type Diagnostic, isPlinthError, PlinthError } from "../../model/diagnostic.ts";
import type { CallContext } from "../../model/provider.ts";
import { isUncertainFailure, UncertainFailure } from "../../model/provider-error.ts";
import type { Value, ValueMap } from "../../model/value.ts";
import type { MethodName, RequestOf, ResponseOf } from "./protocol/client.ts";
import type { Packed, Report } from "./protocol/gen/calls.ts";
import { isError, toDiagnostic } from "./reports.ts";
import type { ObjectType } from "./schema/type.ts";
import type { Session } from "./session.ts";
import { storable, toProperties, withoutWriteOnly } from "./values/properties.ts";
import { scrubber } from "./values/secrets.ts";
import { pack, unpack } from "./values/wire.ts";

/** The calls that one operation makes about one object. No message leaves it with that object's secrets in it. */
export class Exchange<Subject extends { readonly type: ObjectType }> {
  readonly session: Session;
  readonly subject: Subject;
  readonly context: CallContext;
  readonly #properties: ValueMap[];
  readonly #states: ValueMap[] = [];

  /** `properties` are the inputs and outputs that may hold secrets. */
  constructor(session: Session, subject: Subject, context: CallContext, properties: readonly (ValueMap | undefined)[]) {
    this.session = session;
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
      return await (await this.session.client()).call(name, request, signal ?? undefined);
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

  pack(state: Value): Packed {
    return pack(this.subject.type, state);
  }

  unpack(packed: Packed | undefined): ValueMap | null {
    const state = withoutWriteOnly(this.subject.type, unpack(this.subject.type, packed));
    if (state) this.#states.push(state);
    return state;
  }

  /** Logs the warnings and returns the errors. */
  errorsIn(reports: readonly Report[]): Diagnostic[] {
    if (reports.length === 0) return [];
    const scrub = this.scrubber();
    const convert = (report: Report): Diagnostic => toDiagnostic(report, this.subject.type, scrub);
    for (const report of reports) if (!isError(report)) this.context.log(convert(report));
    return reports.filter(isError).map(convert);
  }

  /** Logs the warnings and throws the errors. */
  check<Response extends { readonly reports: readonly Report[] }>(response: Response): Response {
    const errors = this.errorsIn(response.reports);
    if (errors.length > 0) throw new PlinthError(errors);
    return response;
  }

  scrubber(): (text: string) => string {
    const { type } = this.subject;
    const properties = [...this.#properties, ...this.#states.map((state) => toProperties(type, state))];
    return scrubber([this.session.settings, ...properties.map((map) => storable(type, map, "mark"))]);
  }
}
