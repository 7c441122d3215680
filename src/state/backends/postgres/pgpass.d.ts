/** Looks a password up in ~/.pgpass, or in the file that PGPASSFILE names. */
declare module "pgpass" {
  export default function pgpass(
    connection: { host: string; port: number; database?: string; user?: string },
    found: (password: string | undefined) => void,
  ): void;
}
