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
