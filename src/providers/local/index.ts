// `plinth/local`: files, folders, commands and random values on the machine that runs the deployment.
import { local } from "./definition.ts";

/** A file, from text, bytes or an asset. */
export const File: typeof local.File = local.File;
export type File = InstanceType<typeof File>;
export type FileArgs = NonNullable<ConstructorParameters<typeof File>[1]>;

/** A folder. */
export const Directory: typeof local.Directory = local.Directory;
export type Directory = InstanceType<typeof Directory>;
export type DirectoryArgs = NonNullable<ConstructorParameters<typeof Directory>[1]>;

/** Scripts that run when the resource is created, updated and deleted. */
export const Command: typeof local.Command = local.Command;
export type Command = InstanceType<typeof Command>;
export type CommandArgs = NonNullable<ConstructorParameters<typeof Command>[1]>;

/** A secret password, kept until an input changes. */
export const Password: typeof local.Password = local.Password;
export type Password = InstanceType<typeof Password>;
export type PasswordArgs = NonNullable<ConstructorParameters<typeof Password>[1]>;

/** Random bytes for unique names, kept until an input changes. */
export const RandomId: typeof local.RandomId = local.RandomId;
export type RandomId = InstanceType<typeof RandomId>;
export type RandomIdArgs = NonNullable<ConstructorParameters<typeof RandomId>[1]>;

/** Serves the resources above from another `root` folder. */
export const Provider: typeof local.Provider = local.Provider;
export type Provider = InstanceType<typeof Provider>;
export type ProviderArgs = NonNullable<ConstructorParameters<typeof Provider>[1]>;
