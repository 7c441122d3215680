const BRAND: unique symbol = Symbol.for("plinth.asset");

function kindOf(value: unknown): unknown {
  return typeof value === "object" && value !== null && BRAND in value ? value[BRAND] : undefined;
}

export const isAssetOrArchive = (value: unknown): value is Asset | Archive => kindOf(value) !== undefined;

/** The content of one file. A resource that takes it changes when the content does. */
export abstract class Asset {
  static isInstance(value: unknown): value is Asset {
    return kindOf(value) === "asset";
  }
  get [BRAND](): "asset" {
    return "asset";
  }
}

/** A file on disk. A relative path starts at the project's folder. */
export class FileAsset extends Asset {
  readonly path: Promise<string>;

  constructor(path: string | Promise<string>) {
    super();
    this.path = Promise.resolve(path);
  }
}

export class StringAsset extends Asset {
  readonly text: Promise<string>;

  constructor(text: string | Promise<string>) {
    super();
    this.text = Promise.resolve(text);
  }
}

export class RemoteAsset extends Asset {
  readonly uri: Promise<string>;

  constructor(uri: string | Promise<string>) {
    super();
    this.uri = Promise.resolve(uri);
  }
}

/** A set of files. */
export abstract class Archive {
  static isInstance(value: unknown): value is Archive {
    return kindOf(value) === "archive";
  }
  get [BRAND](): "archive" {
    return "archive";
  }
}

export type AssetMap = { [name: string]: Asset | Archive };

/** Assets and archives, each under its name. */
export class AssetArchive extends Archive {
  readonly assets: Promise<AssetMap>;

  constructor(assets: AssetMap | Promise<AssetMap>) {
    super();
    this.assets = Promise.resolve(assets);
  }
}

/** A folder, or an archive file, on disk. */
export class FileArchive extends Archive {
  readonly path: Promise<string>;

  constructor(path: string | Promise<string>) {
    super();
    this.path = Promise.resolve(path);
  }
}

export class RemoteArchive extends Archive {
  readonly uri: Promise<string>;

  constructor(uri: string | Promise<string>) {
    super();
    this.uri = Promise.resolve(uri);
  }
}
