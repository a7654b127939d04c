import { posix } from "node:path";
import { addTo } from "../../model/grouping.ts";
import { isUnder } from "../../model/reports.ts";
import { parseProperties, type Setting } from "../../source-kit/formats/properties.ts";
import { flattenYaml, parseYamlParts } from "../../source-kit/formats/yaml.ts";
import type { SourceFile } from "../../source-kit/source.ts";
import { type CodeFile, plainKey, type Unit } from "./syntax/program.ts";
import type { Environment } from "./values/evaluate.ts";
import { HOLE } from "./values/values.ts";

const SETTINGS_FILE =
  /\.(?:ya?ml|properties|conf|toml|ini|env)$|(?:^|\/)(?:\.env(?:\.\w+)?|Dockerfile|(?:appsettings[\w.]*|launchSettings|config|default|production)\.json)$/;
const NOT_PRODUCTION = /[.-](?:tests?|local|dev|development|it|ci|docker)\.\w+$|\.env\.(?:test|local|dev\w*)$/i;
const MATTERS = /topic|destination|messaging|group|kafka|jdbc:|application|table|database|postgres|mysql/i;
/** dbt's properties speak of tables all through, and give no program a setting. */
const OF_DBT = /^(?:models|sources|seeds|snapshots):\s*\n\s*- name:[\s\S]*^\s+(?:columns|tables):/m;
const LARGEST = 2 ** 18;
const REFERENCE = /\$\{\??([\w.-]+)(?::-?([^{}]*))?\}/g;

/** A key with its value. */
interface Entry {
  readonly key: string;
  readonly value: string;
  readonly place: string;
  /** The names of the container that a deployment sets it for, and the folder that it is built from. */
  readonly targets?: readonly string[];
}

/** HOCON's blocks, and the sections of TOML and INI. A later line that only may override an earlier one is left out. */
function flattenBlocks(text: string): Setting[] {
  let path: string[] = [];
  return text.split("\n").flatMap((row, at): Setting[] => {
    const [, section, block, key, value = ""] =
      /^\s*(?:\[([\w.-]+)\]|([\w.-]+)\s*[:=]?\s*\{|([\w.-]+)\s*[:=]\s*(.*?),?)\s*$/.exec(row) ?? [];
    if (section) path = [section];
    else if (block) path.push(block);
    else if (/^\s*\}/.test(row)) path.pop();
    return key && !value.startsWith("${?")
      ? [{ key: [...path, key].join("."), value: value.replace(/["'[\]]/g, ""), line: at + 1 }]
      : [];
  });
}

/** The variables that a Compose file or a Kubernetes manifest gives its containers. */
function deployed(settings: readonly Setting[], place: string): Entry[] {
  const at = new Map(settings.map(({ key, value }) => [key, value]));
  return settings.flatMap(({ key, value }): Entry[] => {
    const [, service, name] = /^services\.(.+?)\.environment(?:\.(.+))?$/.exec(key) ?? [];
    if (service) {
      const context = at.get(`services.${service}.build.context`) ?? at.get(`services.${service}.build`);
      const targets = [service, ...(context ? [posix.join(place, "..", context, ".")] : [])];
      const pairs = name ? [`${name}=${value}`] : value.split(/,(?=[A-Z_][\w.]*(?:=|,|$))/);
      return pairs.flatMap((pair) => {
        const [, own, given] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
        return own && given ? { key: own, value: given, place, targets } : [];
      });
    }
    const [, holder] = /^(.*)\.name$/.exec(key) ?? [];
    const given = /(?:env|envVars)\.\d+$/i.test(holder ?? "") ? at.get(`${holder}.value`) : undefined;
    const variable = given
      ? { key: value, value: given }
      : /^(?:data|.*\benv)\.[A-Z_\d]+$|^env\.\w+$/.test(key) && { key: key.replace(/.*\./, ""), value };
    const container = at.get(`${holder?.replace(/\.env\.\d+$/, "")}.name`);
    const owner = at.get("metadata.name")?.replace(/-(?:config|env)\w*$/, "") ?? posix.basename(posix.dirname(place));
    return variable ? [{ ...variable, place, targets: [owner, ...(container ? [container] : [])] }] : [];
  });
}

async function entriesIn(file: SourceFile): Promise<Entry[]> {
  const { place, extension } = file;
  const text = await file.text();
  if (text.length > LARGEST || !MATTERS.test(text) || OF_DBT.test(text)) return [];
  const entries = (settings: readonly Setting[]): Entry[] =>
    settings.map(({ key, value }) => ({
      key: key.replace(/^%prod\.|^profiles\..*\.environmentVariables\./, ""),
      value,
      place,
    }));
  if (extension === "properties") return entries(parseProperties(text));
  if (/^(?:conf|toml|ini)$/.test(extension)) return entries(flattenBlocks(text));
  if (!/^(?:ya?ml|json)$/.test(extension)) {
    const lines = text.matchAll(
      place.endsWith("Dockerfile") ? /^ENV (\w+)[= ]["']?([^"'\s]*)/gm : /^(?:export )?(\w+) *= *["']?([^"'\s]*)/gm,
    );
    return [...lines].map(([, key = "", value = ""]) => ({ key, value, place }));
  }
  // What Helm fills in is not known here; its `values.yaml` is read instead.
  const documents = (await parseYamlParts(text.replace(/^\s*\{\{.*\}\}\s*$/gm, "").replace(/\{\{.*?\}\}/g, HOLE))).map(
    flattenYaml,
  );
  return documents.flatMap((settings) => {
    const profile = settings.find(({ key }) => /^spring\.(?:config\.activate\.on-profile|profiles)$/.test(key))?.value;
    if (profile && NOT_PRODUCTION.test(`-${profile}.yml`)) return [];
    const isDeployment = settings.some(({ key }) => /^(?:apiVersion$|services\..*\.(?:image|build))/.test(key));
    return [...deployed(settings, place), ...(isDeployment ? [] : entries(settings))].filter(
      ({ value }) => !value.includes(HOLE),
    );
  });
}

/** The ends of the paths of the files that a text names as `classpath:shared.properties`. */
function onClassPath(text: string): string[] {
  return [...text.matchAll(/classpath\*?:\/?([\w./-]+)/g)].map(([, path]) => `/resources/${path}`);
}

/** Each project's settings: what a deployment gives it, then its own files, then those of the folders above it. */
export class ProjectSettings implements Environment {
  readonly #all: readonly Entry[];
  readonly #byRoot = new Map<string, Map<string, Entry[]>>();
  readonly #rootOf: (place: string) => string;

  /** The files on the class path that any code loads. A library's are there for every service that uses it. */
  readonly #loaded: readonly string[];

  constructor(all: readonly Entry[], rootOf: (place: string) => string, loaded: readonly string[]) {
    this.#all = all;
    this.#loaded = loaded;
    this.#rootOf = rootOf;
  }

  /** A file that does not parse sets nothing. It has a gap of its own, and so has a name that it would have given. */
  static async read(
    files: readonly SourceFile[],
    rootOf: (place: string) => string,
    code: readonly CodeFile[],
  ): Promise<ProjectSettings> {
    const all: Entry[][] = [];
    for (const file of files)
      if (SETTINGS_FILE.test(file.place) && !NOT_PRODUCTION.test(file.place))
        all.push(await entriesIn(file).catch(() => []));
    const sources = code.flatMap(({ text }) => (text.includes("@PropertySource") ? onClassPath(text) : []));
    return new ProjectSettings(
      all.flat(),
      rootOf,
      sources.filter((path) => !/\/application[\w-]*\.\w+$/.test(path)),
    );
  }

  #of(root: string): Map<string, Entry[]> {
    const known = this.#byRoot.get(root);
    if (known) return known;
    const named = this.#all.filter(
      ({ key, place }) => key === "spring.application.name" && this.#rootOf(place) === root,
    );
    const names = [posix.basename(root), ...named.map(({ value }) => value)];
    const imported = this.#all.flatMap(({ key, value, place }) =>
      key.startsWith("spring.config.import") && this.#rootOf(place) === root ? onClassPath(value) : [],
    );
    const rank = ({ place, targets }: Entry): number => {
      const isOwn = isUnder(place, root) && this.#rootOf(place) === root;
      if (targets?.some((one) => one === root || plainKey(one) === plainKey(posix.basename(root)))) return 5;
      if (targets) return isOwn && !/compose/.test(place) ? 5 : 0;
      if (isOwn)
        return /prod/i.test(posix.basename(place))
          ? 4
          : /example|sample|launchSettings/.test(posix.basename(place))
            ? 2
            : 3;
      // A config server keeps a file for each service.
      if (names.includes(posix.parse(place).name)) return 3;
      if (imported.some((end) => place.endsWith(end))) return 2;
      return isUnder(root, posix.dirname(place)) || this.#loaded.some((end) => place.endsWith(end)) ? 1 : 0;
    };
    const ranked = this.#all.map((entry) => ({ entry, rank: rank(entry) })).filter((one) => one.rank > 0);
    const byKey = new Map<string, Entry[]>();
    for (const { entry } of ranked.reverse().sort((a, b) => b.rank - a.rank))
      if (!entry.key.startsWith("%")) addTo(byKey, plainKey(entry.key), entry);
    this.#byRoot.set(root, byKey);
    return byKey;
  }

  #filled(root: string, text: string, used: readonly Entry[]): string {
    const once = text.replace(
      REFERENCE,
      (_all, key: string, fallback?: string) => this.at(root, key, used) ?? fallback ?? HOLE,
    );
    return once === text ? text : this.#filled(root, once, used);
  }

  at(root: string, key: string, used: readonly Entry[] = []): string | undefined {
    const entry = this.#of(root)
      .get(plainKey(key))
      ?.find((one) => !used.includes(one) && one.value !== "");
    return entry && used.length < 10 ? this.#filled(root, entry.value, [...used, entry]) : undefined;
  }

  /** The values of the keys that match, as `plainKey` spells them. */
  matching({ file }: Unit, pattern: RegExp): string[] {
    const root = this.#rootOf(file.place);
    const keys = [...this.#of(root).keys()].filter((key) => pattern.test(key));
    return [...new Set(keys.flatMap((key) => this.at(root, key) ?? []))];
  }

  get({ file }: Unit, key: string): string | undefined {
    return this.at(this.#rootOf(file.place), key);
  }

  like(unit: Unit, path: readonly string[]): string | undefined {
    const parts = path.filter((part) => !/^(?:this|self|Value)$/.test(part)).map(plainKey);
    for (let from = 0; from < parts.length; from++) {
      const end = parts.slice(from).join("");
      const found = /topic|group|table/.test(end) ? this.matching(unit, new RegExp(`${end}$`)) : [];
      if (found.length > 0) return found.length === 1 ? found[0] : undefined;
    }
    return undefined;
  }

  fill({ file }: Unit, text: string): string {
    // Spring's expression for a list: `#{'${topics}'.split(',')}`.
    return this.#filled(this.#rootOf(file.place), text.replace(/^#\{\s*'([^']*)'(?:\.split\(.*\))?\s*\}$/, "$1"), []);
  }
}
