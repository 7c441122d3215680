import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository, testProject } from "../../support/cli.ts";

/** Users rely on each of these. A name may be added, and none taken away. */
const PUBLIC = {
  "sdk/index.ts": `
    Alias Amendment ApplyContext ArchiveValue Args AssetValue ComponentClass ComponentContext ComponentDefinition
    ComponentResource ComponentResourceOptions Config CustomResource CustomResourceOptions CustomTimeouts
    DefinedPackage DependsOn Diagnostic ErrorHook ErrorHookArgs ErrorHookFunction FunctionContext FunctionDefinition
    HandlerContext ID Input Inputs InvokeOptions InvokeOutputOptions InvokeTransform InvokeTransformArgs
    InvokeTransformResult Lifted MemberDefiners MethodContext NumberConfigOptions Output OutputInstance Package
    PackageFunction PackageLog PlinthError Prior PropertyChange PropertyPath Proposal ProviderClass ProviderResource
    Providers Report Resource ResourceClass ResourceContext ResourceDefinition ResourceError ResourceHook
    ResourceHookArgs ResourceHookBinding ResourceHookFunction ResourceHookOptions ResourceOptions ResourceTransform
    ResourceTransformArgs ResourceTransformResult ResourceTransformation ResourceTransformationArgs
    ResourceTransformationResult RunError Settled StackReference StackReferenceArgs StackReferenceOutputDetails
    StringConfigOptions Type UNKNOWN URN Unknown Unwrap UnwrappedArray UnwrappedObject Value ValueMap Values all asset
    concat createUrn deferredOutput defineMembers definePackage getOrganization getProject getRootDirectory getStack
    interpolate isSecret isUnknown jsonParse jsonStringify log mergeOptions output outputsOf rootStackResource runtime
    secret t unsecret`,
  "api/index.ts": `
    About AddOptions AppliedTransform ApplyOptions ArchiveValue AssetValue BindingLanguage ConfigInput ConfigInputs
    ConfigKeyOptions CreateStackOptions DeleteFromStateOptions DestroyOptions Diagnostic EngineEvent Environment
    Explanation ExportOptions HistoryEntry HostOptions ImportOptions ImportResult ImportSpec ImportStackOptions
    InlineOptions InstallOptions InstalledPackage Json JsonObject ListedPackage LocalPlugin LockOptions
    MissingSetting ModuleOptions MoveOptions Operation Origin PlinthError PreviewOptions Project ProjectOptions
    PropertyChange PropertyPath ProviderChange ProviderExplanation PulumiImportOptions RecoverOptions RefreshOptions
    RemoveStackOptions ResourceRef RevealOptions RunError RunFailure RunOptions RunResult RunSummary Secret
    SecretsProvider ServeOptions ServedPackage SetConfigOptions SettingsAnswer SettingsRequest Settlement Severity
    SourcePosition Stack StackConfig StackSummary StateEditor StepCounts StepOp StepView StoredResource
    TerraformImport TerraformImportOptions TerraformPlanResult Unknown UpOptions Urn ValidateOptions Value ValueList
    ValueMap VariableRequest about addPackage importTerraformState installPackages isPlinthError isSecret isUnknown
    listPlugins packageSchema reveal secretValue servePackage`,
  "providers/local/index.ts": `
    Command CommandArgs Directory DirectoryArgs File FileArgs Password PasswordArgs Provider ProviderArgs RandomId
    RandomIdArgs`,
  "providers/kubernetes/index.ts": `
    Chart ChartArgs ConfigFile ConfigFileArgs ConfigGroup ConfigGroupArgs Directory DirectoryArgs KubernetesObject
    KubernetesObjectArgs ManifestTransform ObjectData ObjectMeta Provider ProviderArgs Release ReleaseArgs`,
  "testing/index.ts": `
    MockCall MockResource MockRunOptions MockStack MockStackOptions Mocks Properties TestResource TestRun isUnknown
    mockStack secretValue`,
  "sdk/namespaces/asset.ts": `
    Archive Asset AssetArchive AssetMap BundleArchive BundleOptions FileArchive FileAsset RemoteArchive RemoteAsset
    StringAsset`,
  "sdk/namespaces/log.ts": `
    Logger debug error info warn`,
  "sdk/namespaces/runtime.ts": `
    ResourceModule ResourcePackage call callSingle getOrganization getProject getStack invoke invokeOutput
    invokeSingle invokeSingleOutput isDryRun registerInvokeTransform registerResourceModule registerResourcePackage
    registerResourceTransform registerStackTransform registerStackTransformation`,
};

test.each(Object.entries(PUBLIC))("%s exports exactly the names that are promised", (file, promised) => {
  const source = readFileSync(join(repository, "src", file), "utf8");
  const listed = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(
    ([, list]) => list!.match(/\w+(?=\s*(,|$))/g) ?? [],
  );
  const declared = source.match(/(?<=^export (\* as|type|interface|const|class|function) )\w+/gm) ?? [];
  expect([...new Set([...listed, ...declared])].sort()).toEqual(promised.trim().split(/\s+/));
  expect(source).not.toMatch(/^export (type )?\* from/m);
});

test("a library on Plinth can emit its declarations, with no other types installed", async () => {
  const project = testProject({ "package.json": '{ "type": "module" }' });
  project.copy("tests/fixtures/consumer");
  // Through a link, TypeScript would reach the files that the package does not export.
  for (const part of ["package.json", "dist/types"])
    cpSync(join(repository, part), project.path(`node_modules/plinth/${part}`), { recursive: true });
  const flags = "--strict --module nodenext --declaration --emitDeclarationOnly --outDir out library.ts";
  const { code, output } = await project.spawn(join(repository, "node_modules/.bin/tsc"), flags.split(" ")).done;
  expect({ code, output }).toEqual({ code: 0, output: "" });
});
