import { readFile } from "node:fs/promises";
import { decodeText } from "../../host/text.ts";
import { messageOf, PlinthError } from "../../model/diagnostic.ts";

export async function readStateText(file: string): Promise<string> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw new PlinthError(`cannot read the state file: ${messageOf(error)}`);
  });
  return decodeText(bytes, file);
}
