import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { standIn } from "../../../test/support/stand-in.ts";
import { HttpClient } from "./http.ts";
import { httpOptions } from "./http-options.ts";

async function clientOf(routes, options = {}) {
  const server = await standIn(routes);
  const client = new HttpClient(httpOptions.parse({ url: server.url, ...options }), {
    signal: new AbortController().signal,
    directory: ".",
  });
  onTestFinished(() => client.close());
  return { client, ...server };
}

test("a busy server is asked again, and a refusing one is not", async () => {
  let turn = 0;
  const busy = (_request, response) =>
    turn++ < 2 ? void Object.assign(response.setHeader("retry-after", "0"), { statusCode: 429 }) : 7;
  const refusing = ({ headers }, response) =>
    Object.assign(response, { statusCode: 401 }) && { said: `bad ${headers.authorization} hunter2` };
  const { client, requests } = await clientOf(
    { "/busy": busy, "/refusing": refusing },
    { username: "u", password: "hunter2" },
  );
  expect(await client.json("/busy", z.number())).toBe(7);
  const { message } = await client.json("/refusing?token=hunter2", z.number()).catch((error) => error);
  expect(message).toMatch(/401.*credentials/);
  expect(message).not.toMatch(/hunter2|dTpodW50ZXIy/);
  expect(requests).toHaveLength(4);
});

test("a server that does not answer is given up on", async () => {
  const { client } = await clientOf({ "/": () => new Promise(() => {}) }, { requestTimeout: "0.05s", retries: 0 });
  await expect(client.send({ path: "/" })).rejects.toThrow("no answer within");
});

test("pages are followed to the end, but not in a circle, and not to another server", async () => {
  const other = await standIn({});
  const { client } = await clientOf(
    { "/a": { next: "/b" }, "/b": {}, "/loop": { next: "/loop" }, "/away": { next: other.url } },
    { token: "t" },
  );
  const count = async (path) => {
    let pages = 0;
    for await (const _page of client.pages(
      { path },
      z.object({ next: z.string().optional() }),
      ({ next }) => next && { path: next },
    ))
      pages++;
    return pages;
  };
  expect(await count("/a")).toBe(2);
  await expect(count("/loop")).rejects.toThrow("already read");
  await expect(count("/away")).rejects.toThrow("another server");
  expect(other.requests).toEqual([]);
});
