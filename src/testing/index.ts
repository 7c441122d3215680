export { isUnknown } from "../model/value.ts";
export { secretValue } from "../stack/config-inputs.ts";
export { type MockRunOptions, type MockStack, type MockStackOptions, mockStack } from "./mock-stack.ts";
export type { MockCall, MockResource, Mocks, Properties } from "./mocks.ts";
export type { TestResource, TestRun } from "./test-run.ts";
