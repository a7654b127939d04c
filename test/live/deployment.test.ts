import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { validate } from "dockerfile-utils";
import { expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { scratch } from "../support/scratch.ts";
import { orSkip } from "./servers/availability.ts";
import { condaBin } from "./servers/conda.ts";
import { run } from "./servers/processes.ts";

const DEPLOY = fileURLToPath(new URL("../../deploy", import.meta.url));
const CHART = join(DEPLOY, "helm", "headwater");
const linters = () => condaBin("deployment-linters", ["docker-compose", "kubernetes-helm"]);

test("the Dockerfile passes a linter that finds a mistyped instruction", () => {
  const text = readFileSync(join(DEPLOY, "..", "Dockerfile"), "utf8");
  expect(validate(text)).toEqual([]);
  expect(validate(text.replace("EXPOSE", "EXPOSES"))).toHaveLength(1);
});

test("the Compose file is valid, publishes on loopback only and needs a password", async (context) => {
  const bin = await orSkip(context, linters());
  const configWith = (variables) => {
    const cwd = scratch({ ".env": variables });
    cpSync(join(DEPLOY, "compose.yaml"), join(cwd, "compose.yaml"));
    return run(join(bin, "docker-compose"), ["config", "--format", "json"], { cwd, env: { HOME: cwd } });
  };
  const { services } = JSON.parse(await configWith("POSTGRES_PASSWORD=hush"));
  expect(services.headwater).toMatchObject({
    environment: { HEADWATER_DB: "postgres://headwater:hush@postgres/headwater" },
    ports: [{ host_ip: "127.0.0.1" }],
  });
  expect(services.postgres.ports).toBeUndefined();
  await expect(configWith("")).rejects.toThrow("POSTGRES_PASSWORD");
});

test("the chart passes its lint, and waits for a first key unless people can sign in", async (context) => {
  const helm = join(await orSkip(context, linters()), "helm");
  const env = { HOME: scratch() };
  const image = ["--set", "image=headwater:local"];
  const render = async (...more) => {
    const documents = parseAllDocuments(await run(helm, ["template", "lineage", CHART, ...image, ...more], { env }));
    return Object.fromEntries(documents.map((document) => [document.get("kind"), document.toJS()]));
  };
  expect(await run(helm, ["lint", "--strict", CHART, ...image], { env })).toContain("0 chart(s) failed");

  const plain = await render();
  expect(Object.keys(plain).sort()).toEqual(["ConfigMap", "Deployment", "Service"]);
  expect(plain.Deployment.spec.template.spec.initContainers).toMatchObject([{ name: "first-key" }]);

  const signedIn = await render("--set", "config.access.oidc.clientId=headwater,ingress.host=lineage.invalid");
  expect(signedIn.Deployment.spec.template.spec.initContainers).toBeUndefined();
  expect(signedIn.ConfigMap.data["headwater.yaml"]).toContain("clientId: headwater");
  expect(signedIn.Ingress.spec.tls).toMatchObject([{ hosts: ["lineage.invalid"] }]);
});
