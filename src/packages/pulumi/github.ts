// Requests to GitHub's API, which refuses a stale token even for what is public.
import { HttpStatusError } from "../../host/http/download.ts";
import type { Environment } from "../../host/installation.ts";
import { PlinthError } from "../../model/diagnostic.ts";

type Headers = Readonly<Record<string, string>>;

const isRateLimit = (error: HttpStatusError): boolean =>
  error.status === 429 ||
  (error.status === 403 && (error.headers["x-ratelimit-remaining"] === "0" || "retry-after" in error.headers));

export class GitHub {
  #token: string | undefined;
  /** How the token was turned down, once it has been. */
  #refusal: HttpStatusError | undefined;

  constructor(environment: Environment) {
    this.#token = environment.GITHUB_TOKEN;
  }

  /** Calls `send` with the token, and again without it if that is refused. */
  async request<T>(send: (headers: Headers) => Promise<T>): Promise<T> {
    try {
      return await send(this.#token ? { authorization: `token ${this.#token}` } : {});
    } catch (error) {
      if (!(error instanceof HttpStatusError)) throw error;
      if (isRateLimit(error)) throw this.#rateLimited(error);
      if (this.#token && (error.status === 401 || error.status === 403)) {
        [this.#token, this.#refusal] = [undefined, error];
        return this.request(send);
      }
      if (!this.#refusal) throw error;
      throw new PlinthError(
        `GitHub refused GITHUB_TOKEN with ${this.#refusal.status}, and without it ${error.message}`,
        {
          hint: "If the repository is private, put a valid token in GITHUB_TOKEN.",
        },
      );
    }
  }

  #rateLimited({ headers }: HttpStatusError): PlinthError {
    const reset = new Date(Number(headers["x-ratelimit-reset"]) * 1000);
    const until = Number.isNaN(reset.getTime()) ? "" : ` until ${reset.toISOString().slice(11, 16)} UTC`;
    return new PlinthError(
      `GitHub's rate limit for ${this.#token ? "GITHUB_TOKEN" : "this address"} is used up${until}`,
      {
        hint: this.#token
          ? "Try again later."
          : "Put a valid token in GITHUB_TOKEN, which has a higher limit, or try again later.",
      },
    );
  }
}
