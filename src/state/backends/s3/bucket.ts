import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from "@aws-sdk/client-s3";
import { type AwsClientOptions, quietly } from "../../../host/aws.ts";
import { messageOf, PlinthError } from "../../../model/diagnostic.ts";
import { Limiter } from "../../../util/limiter.ts";

export interface StoredObject {
  readonly text: string;
  readonly etag: string;
  /** By the server's own clock, to the second, so that clients' clocks do not matter. */
  readonly ageMs: number;
}

/** Write only over this version of the object, or only if there is none. */
export type Condition = { readonly etag: string } | "absent";

const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
const nameOf = (error: unknown): string | undefined => (error instanceof Error ? error.name : undefined);

/** Fewer than the SDK has sockets. It counts the wait for one towards its timeout, and a journal can be very long. */
const AT_ONCE = 32;

/** The few S3 calls that state needs, on keys under one prefix. The SDK retries passing faults. */
export class Bucket {
  readonly url: string;
  readonly #client: S3Client;
  readonly #name: string;
  readonly #prefix: string;
  /** Writes go past it, so that nothing holds up the renewal of a lock. */
  readonly #limiter = new Limiter(AT_ONCE);
  #probed: Promise<void> | undefined;

  constructor(name: string, prefix: string, options: AwsClientOptions & { readonly forcePathStyle: boolean }) {
    this.#name = name;
    this.#prefix = prefix && `${prefix}/`;
    this.url = `s3://${name}${prefix && `/${prefix}`}`;
    // Many S3-compatible stores refuse the SDK's optional checksums, and what we store has its own.
    const checksums = {
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
    } as const;
    this.#client = quietly(
      () => new S3Client({ ...options, ...checksums, followRegionRedirects: true, expectContinueHeader: false }),
    );
  }

  get(key: string): Promise<StoredObject | undefined> {
    return this.#limiter.run(() => this.#get(key));
  }

  async #get(key: string): Promise<StoredObject | undefined> {
    const command = new GetObjectCommand(this.#at(key));
    let serverTime = Number.NaN;
    command.middlewareStack.add(
      (next) => async (args) => {
        const result = await next(args);
        serverTime = Date.parse((result.response as { headers: Record<string, string> }).headers.date ?? "");
        return result;
      },
      { step: "deserialize" },
    );
    try {
      const { Body, ETag = "", LastModified } = await this.#client.send(command);
      const ageMs = (serverTime || Date.now()) - (LastModified?.getTime() ?? Date.now());
      return { text: (await Body?.transformToString()) ?? "", etag: ETag, ageMs };
    } catch (error) {
      if (nameOf(error) === "NoSuchKey") return undefined;
      throw this.#failure(error);
    }
  }

  /** Gives the new ETag, or `undefined` if the condition did not hold. */
  async put(key: string, text: string, condition?: Condition): Promise<string | undefined> {
    const conditions = condition === "absent" ? { IfNoneMatch: "*" } : { IfMatch: condition?.etag };
    try {
      return (
        (await this.#client.send(new PutObjectCommand({ ...this.#at(key), Body: text, ...conditions }))).ETag ?? ""
      );
    } catch (error) {
      // 409 answers a race between two conditional writes, and NoSuchKey an If-Match on a deleted object.
      if (condition && (statusOf(error) === 412 || statusOf(error) === 409 || nameOf(error) === "NoSuchKey"))
        return undefined;
      throw condition && statusOf(error) === 501 ? this.#lacksConditions() : this.#failure(error);
    }
  }

  /** The names under a folder: of its objects at any depth, or of the folders right in it. */
  async list(folder: string, what: "objects" | "folders" = "objects"): Promise<string[]> {
    const Prefix = `${this.#prefix}${folder}/`;
    const names: string[] = [];
    try {
      const request = { Bucket: this.#name, Prefix, Delimiter: what === "folders" ? "/" : undefined };
      for await (const page of paginateListObjectsV2({ client: this.#client }, request)) {
        const keys =
          what === "folders"
            ? page.CommonPrefixes?.map((each) => each.Prefix?.slice(0, -1))
            : page.Contents?.map((each) => each.Key);
        names.push(...(keys ?? []).flatMap((key) => key?.slice(Prefix.length) ?? []));
      }
    } catch (error) {
      throw this.#failure(error);
    }
    return names;
  }

  async delete(keys: readonly string[]): Promise<void> {
    const deletions = keys.map((key) =>
      this.#limiter.run(() => this.#client.send(new DeleteObjectCommand(this.#at(key)))),
    );
    await Promise.all(deletions).catch((error: unknown) => Promise.reject(this.#failure(error)));
  }

  /** Some stores accept the conditions and ignore them, which would let two writers in. So we ask for the impossible. */
  requireConditionalWrites(): Promise<void> {
    const probe = async (): Promise<void> => {
      const key = "conditional-write-check";
      const attempt = (): Promise<(string | undefined)[]> =>
        Promise.all([
          this.put(key, "\n", "absent"),
          this.put(key, "\n", { etag: '"00000000000000000000000000000000"' }),
        ]);
      let results = await attempt();
      // The very first time, the object is absent indeed.
      if (results[0] !== undefined) results = await attempt();
      if (results.some((etag) => etag !== undefined)) throw this.#lacksConditions();
    };
    this.#probed ??= probe().catch((error: unknown) => {
      this.#probed = undefined;
      throw error;
    });
    return this.#probed;
  }

  close(): void {
    this.#client.destroy();
  }

  #at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#name, Key: this.#prefix + key };
  }

  #lacksConditions(): PlinthError {
    return new PlinthError(`${this.url} does not enforce conditional writes, so a stack there could not be locked`, {
      hint: "Use a store that honours If-Match and If-None-Match on PutObject, or a postgres:// backend.",
    });
  }

  #failure(error: unknown): PlinthError {
    return new PlinthError(`${this.url} cannot be used: ${messageOf(error) || nameOf(error)}`, {
      hint: "Check that the bucket exists and can be reached, its region, and your AWS credentials.",
    });
  }
}
