import { strToU8, zipSync } from "fflate";
import { SYSTEMS } from "../../src/sources/index.ts";
import { columnEdgesOf, edgesOf, project, START } from "./scratch.ts";

/** Scans the files, or the sources of their `headwater.yaml`, into a fresh store. `again` scans once more. */
export async function scanned(files, request = "headwater.yaml" in files ? {} : { paths: ["."] }) {
  const { headwater, scan } = await project(files);
  const again = async (changes = {}) => {
    await scan(changes, request);
    const graph = await headwater.export({});
    const traced = async (name) => (await headwater.trace({ name })).affected.map((one) => one.name).sort();
    const gaps = graph.gaps.map(({ message }) => message);
    return { headwater, graph, edges: edgesOf(graph), columns: columnEdgesOf(graph), gaps, traced, again };
  };
  return again();
}

export function zipOf(files) {
  const entries = Object.entries(files).map(([name, content]) => [
    name,
    Buffer.isBuffer(content) ? content : strToU8(content),
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}

/** The problems that a source's `test` finds. */
export async function problemsOf({ type, ...given }) {
  const { options, test } = SYSTEMS.find((system) => system.type === type).server;
  const context = { root: "", directory: ".", time: START, signal: new AbortController().signal };
  const problems = [];
  for await (const { problem } of test(options.parse(given), context)) if (problem) problems.push(problem);
  return problems;
}
