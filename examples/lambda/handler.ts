interface Visit {
  readonly page?: string;
}

export async function handler({ page = "index.html" }: Visit) {
  return { greeting: "Hello", location: `s3://${process.env.BUCKET}/${page}` };
}
