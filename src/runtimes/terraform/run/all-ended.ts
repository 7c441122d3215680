import { Abandoned } from "../../../model/diagnostic.ts";

/** Like `Promise.all`, but it fails only once everything has ended, so that every error is reported. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  try {
    return await Promise.all(work);
  } catch {
    const errors = (await Promise.allSettled(work)).flatMap((each) =>
      each.status === "rejected" ? [each.reason] : [],
    );
    throw errors.find((error) => !(error instanceof Abandoned)) ?? errors[0];
  }
}
