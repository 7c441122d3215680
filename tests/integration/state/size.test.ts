import { expect, test } from "vitest";
import { world } from "../api/world.ts";

test("whatever Plinth wrote, it can open: 134 resources of 2 MB each are refused before any is made", async () => {
  const shop = world();
  const value = "x".repeat(2_000_000);
  const program = () => {
    for (let index = 0; index < 134; index++) new shop.cloud.Thing(`t${index}`, { value });
  };
  await expect(shop.up(program)).rejects.toThrow(/would grow to about \d+ MiB, and the limit is 200 MiB/);
  expect([shop.objects.size, await (await shop.stored()).resources()]).toEqual([0, []]);
});
