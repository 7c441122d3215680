import { PlinthError } from "../model/diagnostic.ts";

/** A file's text, without its byte order mark. Windows PowerShell writes UTF-16, also when it redirects output. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const encoding =
    bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : bytes[0] === 0xfe && bytes[1] === 0xff ? "utf-16be" : "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new PlinthError("the file is not UTF-8 text", { source: { file }, hint: "Save it as UTF-8." });
  }
}
