import { currentScope } from "./scope.ts";

export const getOrganization = (): string => currentScope("getOrganization").session.monitor.run.organization;
export const getProject = (): string => currentScope("getProject").session.monitor.run.project;
export const getStack = (): string => currentScope("getStack").session.monitor.run.stack;
/** The project's folder, absolute. An inline program's working directory may be elsewhere. */
export const getRootDirectory = (): string => currentScope("getRootDirectory").session.monitor.run.directory;
/** Whether this run is a preview. */
export const isDryRun = (): boolean => currentScope("isDryRun").session.monitor.run.preview;
