// For the command line, which needs these before, or without, the rest of the library.
export { type Environment, PACKAGE_ROOT, plinthHome, plinthVersion } from "../host/installation.ts";
export { nameForFolder } from "../project/names.ts";
export { hasConfigurationFiles } from "../project/terraform-folder.ts";
export { passphraseFrom } from "../state/secrets/passphrase.ts";
