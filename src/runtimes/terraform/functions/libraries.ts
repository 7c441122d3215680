// Libraries that few configurations need. Functions are synchronous, so these load with `require` on first use.
import { onFirstUse } from "../../../host/library.ts";

export const re2 = onFirstUse<typeof import("re2js")>("re2js");
export const bcrypt = onFirstUse<typeof import("bcryptjs")>("bcryptjs");
export const iconv = onFirstUse<typeof import("iconv-lite")>("iconv-lite");
export const glob = onFirstUse<typeof import("tinyglobby")>("tinyglobby");
