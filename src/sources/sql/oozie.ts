import { posix } from "node:path";
import { oncePer } from "../../model/once.ts";
import { parseProperties, type Setting } from "../../source-kit/formats/properties.ts";
import { childAt, childrenAt, descendants, type Element, readXml } from "../../source-kit/formats/xml.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import { argumentsIn, type Command } from "./commands.ts";

// Oozie's `hive` and `hive2` actions name a `script`, and give it each `param` as `name=value`.

type Properties = ReadonlyMap<string, string>;

const DEEPEST = 5;

function expanded(text: string, properties: Properties, depth = 0): string {
  return text.replace(/\$\{([\w.]+)\}/g, (found, name: string) => {
    const value = depth < DEEPEST ? properties.get(name) : undefined;
    return value === undefined ? found : expanded(value, properties, depth + 1);
  });
}

function commandOf(action: Element, properties: Properties): Command[] {
  const path = childAt(action, "script")?.text.trim();
  if (!path) return [];
  const textsOf = (name: string): string[] => childrenAt(action, name).map(({ text }) => text.trim());
  const flags = [...textsOf("param").map((pair) => `--hivevar ${pair}`), ...textsOf("argument")];
  return [{ path: expanded(path, properties), given: argumentsIn(expanded(flags.join(" "), properties)) }];
}

interface PropertiesFile {
  readonly folder: string;
  readonly settings: readonly Setting[];
}

const propertiesIn = oncePer(async (files: readonly SourceFile[]): Promise<PropertiesFile[]> => {
  const found: PropertiesFile[] = [];
  for (const file of files.filter(({ extension }) => extension === "properties"))
    found.push({ folder: posix.dirname(file.place), settings: parseProperties(await file.text().catch(() => "")) });
  return found;
});

/** The settings of each `.properties` file that starts a workflow: beside it, or naming its folder as a coordinator's do. */
async function propertiesFor(workflow: SourceFile, others: readonly SourceFile[]): Promise<(readonly Setting[])[]> {
  const home = posix.dirname(workflow.place);
  const ends = [`/${posix.basename(home)}`, `/${posix.basename(home)}/${posix.basename(workflow.place)}`];
  const namesIt = ({ value }: Setting): boolean => ends.some((end) => value.replace(/\/$/, "").endsWith(end));
  return (await propertiesIn(others))
    .filter(({ folder, settings }) => folder === home || settings.some(namesIt))
    .map(({ settings }) => settings);
}

/** The SQL files that a workflow runs, once for each file of properties that starts it. */
export async function workflowCommands(file: SourceFile, others: readonly SourceFile[]): Promise<Command[]> {
  try {
    const text = await file.text();
    if (!text.includes("uri:oozie:workflow")) return [];
    const workflow = readXml(text);
    const defaults = childrenAt(workflow, "parameters", "property").flatMap((one) => {
      const [name, value] = [childAt(one, "name"), childAt(one, "value")];
      return name && value ? [[name.text.trim(), value.text.trim()] as const] : [];
    });
    const starts = await propertiesFor(file, others);
    const actions = descendants(workflow).filter(({ name }) => name === "hive" || name === "hive2");
    return (starts.length > 0 ? starts : [[]]).flatMap((own) => {
      const properties = new Map([...defaults, ...own.map(({ key, value }) => [key, value] as const)]);
      return actions.flatMap((action) => commandOf(action, properties));
    });
  } catch {
    // The scan tells of the workflow as a file that was not read, and the scripts keep their placeholders.
    return [];
  }
}
