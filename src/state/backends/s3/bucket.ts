import { createHash } from "node:crypto";
import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  type PutObjectRequest,
  paginateListObjectsV2,
  S3Client,
} from "@aws-sdk/client-s3";
import { type AwsClientOptions, awsFailure, quietly } from "../../../host/aws.ts";
import type { PlinthError } from "../../../model/diagnostic.ts";
import { Limiter } from "../../../util/limiter.ts";
import type { Condition, ObjectStore, StoredObject } from "../object-store/objects.ts";
import { asGiven, type EtagForm, ignoresConditions, probeConditions } from "./conditions.ts";
import { Pacing } from "./pacing.ts";

export type Encryption = Pick<PutObjectRequest, "ServerSideEncryption" | "SSEKMSKeyId">;

const statusOf = (error: unknown): number | undefined =>
  (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;
const nameOf = (error: unknown): string | undefined => (error instanceof Error ? error.name : undefined);

/** A journal can be very long, and each request at once takes a connection. */
const AT_ONCE = 32;

const DENIED_WRITE =
  "Check that you may write there. If the bucket's policy demands encryption, add ssetype=AES256 or kmskeyid=KEY to the URL.";

/** The few S3 calls that state needs, on keys under one prefix. The SDK retries transient errors. */
export class Bucket implements ObjectStore {
  readonly url: string;
  readonly #client: S3Client;
  readonly #name: string;
  readonly #prefix: string;
  /** Writes go past it, so that nothing holds up the renewal of a lock. */
  readonly #limiter = new Limiter(AT_ONCE);
  readonly #encryption: Encryption;
  readonly #pacing = new Pacing();
  #probed: Promise<EtagForm> | undefined;

  constructor(
    name: string,
    prefix: string,
    options: AwsClientOptions & { readonly forcePathStyle: boolean },
    encryption: Encryption,
  ) {
    this.#encryption = encryption;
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

  /** For an object that need not be text. */
  async getBytes(key: string): Promise<Uint8Array | undefined> {
    try {
      return await (await this.#client.send(new GetObjectCommand(this.#at(key)))).Body?.transformToByteArray();
    } catch (error) {
      if (nameOf(error) === "NoSuchKey") return undefined;
      throw this.#failure(error);
    }
  }

  async put(key: string, text: string, condition?: Condition): Promise<string | undefined> {
    if (typeof condition !== "object") return this.#write(key, text, condition);
    const form = (await this.#probed) ?? asGiven;
    return this.#write(key, text, { etag: form(condition.etag) });
  }

  async #write(key: string, text: string, condition?: Condition): Promise<string | undefined> {
    const conditions = condition === "absent" ? { IfNoneMatch: "*" } : { IfMatch: condition?.etag };
    const Body = Buffer.from(text);
    // Object Lock demands a checksum. Every store knows this one, except AWS's directory buckets, which have no lock.
    const ContentMD5 = this.#name.endsWith("--x-s3") ? undefined : createHash("md5").update(Body).digest("base64");
    const command = new PutObjectCommand({ ...this.#at(key), Body, ContentMD5, ...this.#encryption, ...conditions });
    // Only a key that is written on a condition is written twice. This step is inside the SDK's retries.
    if (condition) {
      const isLimit = (error: unknown): boolean => statusOf(error) === 429;
      command.middlewareStack.add((next) => (args) => this.#pacing.write(key, () => next(args), isLimit), {
        step: "deserialize",
        priority: "high",
      });
    }
    try {
      return (await this.#client.send(command)).ETag ?? "";
    } catch (error) {
      // 409 answers a race between two conditional writes, and NoSuchKey an If-Match on a deleted object.
      if (condition && (statusOf(error) === 412 || statusOf(error) === 409 || nameOf(error) === "NoSuchKey"))
        return undefined;
      if (condition && statusOf(error) === 501) throw ignoresConditions(this.url);
      throw this.#failure(error, nameOf(error) === "AccessDenied" ? DENIED_WRITE : undefined);
    }
  }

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

  async requireConditionalWrites(): Promise<void> {
    const probed = { url: this.url, get: this.get.bind(this), write: this.#write.bind(this) };
    this.#probed ??= probeConditions(probed).catch((error: unknown) => {
      this.#probed = undefined;
      throw error;
    });
    await this.#probed;
  }

  close(): void {
    this.#client.destroy();
  }

  #at(key: string): { Bucket: string; Key: string } {
    return { Bucket: this.#name, Key: this.#prefix + key };
  }

  #failure(error: unknown, hint = "Check that the bucket exists, its region, and your AWS credentials."): PlinthError {
    return awsFailure(this.url, error, hint);
  }
}
