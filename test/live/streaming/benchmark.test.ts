import { expect, inject, test } from "vitest";
import { ROOT } from "../../support/cli.ts";
import { orSkip } from "../servers/availability.ts";
import { KAFKA_ARTIFACTS } from "../servers/kafka.ts";
import { javaProgram, mavenJars } from "../servers/maven.ts";
import { run } from "../servers/processes.ts";

test("2,000 topics and 500 groups are scanned in full, and the time is printed beside that of Kafka's tools", async (context) => {
  await orSkip(context, Promise.all([javaProgram(), mavenJars(KAFKA_ARTIFACTS)]));
  const args = ["--import", "tsx", "bench/index.ts", "kafka", "1"];
  const printed = await run(process.execPath, args, {
    cwd: ROOT,
    env: { ...process.env, HEADWATER_BUILD: inject("built") },
  });
  console.log(printed);
  expect(printed).toContain("Kafka's tools together");
});
