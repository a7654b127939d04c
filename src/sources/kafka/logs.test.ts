import { expect, test } from "vitest";
import { scanned } from "../../../test/support/streaming.ts";

test("a broken request in a log is a gap, unless it is still being written", async () => {
  const request = {
    requestHeader: { requestApiKeyName: "PRODUCE", clientId: "app" },
    request: { topicData: [{ name: "a" }] },
  };
  const whole = `[2026-02-28 01:00:00,000] DEBUG Completed request:${JSON.stringify(request)}`;
  const cut = whole.slice(0, -20);
  const { edges, gaps } = await scanned({ "kafka-request.log": [whole, cut, whole, cut].join("\n") });
  expect(await edges()).toEqual(["app -> a"]);
  expect(await gaps()).toEqual([expect.stringContaining("Skipped 1 of its requests")]);
});
