import { currentRun } from "./scope.ts";

export const getOrganization = (): string => currentRun("getOrganization").monitor.run.organization;
export const getProject = (): string => currentRun("getProject").monitor.run.project;
export const getStack = (): string => currentRun("getStack").monitor.run.stack;
/** The project's folder, absolute. An inline program's working directory may be elsewhere. */
export const getRootDirectory = (): string => currentRun("getRootDirectory").monitor.run.directory;
/** Whether this run is a preview. */
export const isDryRun = (): boolean => currentRun("isDryRun").monitor.run.preview;
