import type { ResourceRecord } from "../../state/record.ts";

/** Terraform tells the old copies of one resource apart by eight hex digits. */
export const deposedKey = ({ key }: ResourceRecord): string => key.toString(16).padStart(8, "0");
