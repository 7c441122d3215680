export {
  Archive,
  Asset,
  AssetArchive,
  type AssetMap,
  FileArchive,
  FileAsset,
  RemoteArchive,
  RemoteAsset,
  StringAsset,
} from "../asset.ts";
export { BundleArchive, type BundleOptions } from "../bundle.ts";
