import manifest from "../../package.json" with { type: "json" };
import { asPage } from "../export/page.ts";
import { inMermaid } from "../export/text.ts";
import { countOfGaps, summariseGaps } from "../model/gap-summary.ts";
import { pictureOf } from "./picture.ts";
import { type CheckFinding, type CheckResult, RULES, type Rule } from "./result.ts";

const MEANINGS: Readonly<Record<Rule, string>> = {
  breaks: "Something downstream breaks",
  incompatible: "A topic's registry would refuse the schema",
  deprecated: "A deprecated asset gains a reader",
  unread: "Changed SQL, a model or a schema was not understood",
  unconfirmed: "Something breaks, if an unconfirmed hop is real",
  unknown: "The effect is not known",
  rows: "Rows change downstream",
  values: "Values change downstream",
  orphanedTest: "A test is left on a column that goes",
  taggedData: "Tagged data reaches a new place",
  noOwner: "A new asset has no owner",
  noLineage: "A new asset has no lineage",
};

/** Names come from the pull request, and must not become links, mentions or HTML in its comment. */
function literal(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, "\ufffd")
    .replace(/[\\`*_[\]|#~!$]/g, "\\$&")
    .replace(/[&<>@]/g, (mark) => (mark === "@" ? "@&#8203;" : `&#${mark.charCodeAt(0)};`))
    .replace(/:(?=\/\/)|\bwww(?=\.)/gi, "$&&#8203;");
}

/** In a SARIF message, square brackets make a link. */
function sarifMessage(text: string): { text: string } {
  return { text: text.replace(/[\\[\]]/g, "\\$&") };
}

/** GitHub refuses a comment of more than 65,536 characters. */
const LONGEST_COMMENT = 60_000;
const ROWS_SHOWN = 20;

function findingInMarkdown({ level, name, summary, file, line, accepted, affected }: CheckFinding): string {
  const where = file ? ` (${literal(file)}${line ? `:${line}` : ""})` : "";
  const rows = affected.slice(0, ROWS_SHOWN).map((one) => {
    const cells = [
      one.name,
      one.standing === "confirmed" ? one.effect : `${one.effect} (${one.standing})`,
      one.columns.slice(0, 5).join(", "),
      one.owners.join(", "),
    ];
    return `| ${cells.map(literal).join(" | ")} |`;
  });
  return [
    `**${level}** ${literal(name)}: ${literal(summary)}${where}`,
    accepted && `Accepted by ${literal(accepted.by)}: ${literal(accepted.reason)}`,
    rows.length > 0 && ["| asset | effect | columns | owners |", "| --- | --- | --- | --- |", ...rows].join("\n"),
    affected.length > ROWS_SHOWN && `And ${affected.length - ROWS_SHOWN} more.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

const [BOXES_IN_COMMENT, BOXES_ON_PAGE, ROWS_IN_BOX] = [15, 200, 4];
const LOOKS = { added: "stroke:#146c3e", removed: "stroke:#b02323", changed: "stroke:#b7791f" };

function notDrawn(left: number): string[] {
  return left > 0 ? [`Not drawn: ${left} more.`] : [];
}

/** GitHub and GitLab draw it in a comment. */
function diagramOf(result: CheckResult): string[] {
  const { nodes, edges, left } = pictureOf(result, BOXES_IN_COMMENT);
  if (edges.length === 0) return [];
  const boxOf = (id: string): string => `n${nodes.findIndex((node) => node.id === id)}`;
  const boxes = nodes.flatMap(({ id, name, columns, marks, difference, alarm }) => {
    const rows = columns.map((column) =>
      [column, marks.find((one) => one.column === column)?.mark].filter(Boolean).join(": "),
    );
    const more = rows.length > ROWS_IN_BOX ? [`and ${rows.length - ROWS_IN_BOX} more`] : [];
    const title = [name.split(".").slice(-2).join("."), alarm ?? difference].filter(Boolean).join(": ");
    const label = [title, ...rows.slice(0, ROWS_IN_BOX), ...more]
      .map((line) => inMermaid(line.slice(0, 80)))
      .join("<br>");
    return [
      `${boxOf(id)}["${label}"]`,
      ...(difference ? [`style ${boxOf(id)} ${LOOKS[difference]},stroke-width:3px`] : []),
    ];
  });
  const arrows = edges.map(
    ({ from, to, status }) => `${boxOf(from)} ${status === "confirmed" ? "-->" : "-.->"} ${boxOf(to)}`,
  );
  return [["```mermaid", "flowchart LR", ...boxes, ...arrows, "```"].join("\n"), ...notDrawn(left)];
}

export function checkAsPage(result: CheckResult): Promise<string> {
  const { left, ...picture } = pictureOf(result, BOXES_ON_PAGE);
  const notes = result.findings.map(({ level, name, summary }) => `${level}: ${name}: ${summary}`);
  return asPage({
    title: `Check: ${result.verdict}`,
    picture,
    notes: [...notDrawn(left), ...notes],
    gaps: result.gaps,
  });
}

/** A comment for a pull request. Its first line lets a later run find and replace it. */
export function checkAsMarkdown(result: CheckResult): string {
  const { verdict, compared, findings, affected, owners, gaps } = result;
  const diagram = diagramOf(result);
  let room = LONGEST_COMMENT - 10_000 - diagram.join().length;
  const shown = findings.map(findingInMarkdown).filter((text) => {
    room -= text.length;
    return room > 0;
  });
  const blind = summariseGaps(gaps)
    .slice(0, 10)
    .map(({ message }) => `- ${literal(message.slice(0, 500))}`);
  const parts = [
    `<!-- headwater-check -->\n## Headwater: ${verdict}`,
    `Compared: ${compared}. Findings: ${findings.length}. Affected downstream: ${affected.length}.`,
    ...diagram,
    ...shown,
    findings.length > shown.length && `And ${findings.length - shown.length} more findings.`,
    owners.length > 0 &&
      `Tell: ${literal(
        owners
          .slice(0, 40)
          .map(({ owner, assets }) => `${owner ?? "no owner"} (${assets.length})`)
          .join(", "),
      )}`,
    gaps.length > 0 ? `### Could not see (${countOfGaps(gaps)})\n\n${blind.join("\n")}` : "No gaps.",
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

/** SARIF 2.1.0. Code scanning shows only results that have a file, so one without is laid on the configuration. */
export function checkAsSarif({ findings, gaps }: CheckResult): string {
  const results = findings.flatMap(
    ({ rule, level, kind, name, column, summary, file = "headwater.yaml", line = 1, affected }) => {
      if (!rule) return [];
      const hit = affected.slice(0, ROWS_SHOWN).map((one) => `${one.name} (${one.effect})`);
      const more = affected.length > hit.length ? `, and ${affected.length - hit.length} more` : "";
      const path = file.split("/").map(encodeURIComponent).join("/");
      return {
        ruleId: rule,
        ruleIndex: RULES.indexOf(rule),
        level: { fail: "error", warn: "warning", pass: "note" }[level],
        message: sarifMessage(`${name}: ${summary}${hit.length > 0 ? `. Affects ${hit.join(", ")}${more}` : ""}`),
        locations: [
          {
            physicalLocation: {
              artifactLocation: { uri: path.startsWith("/") ? `file://${path}` : path },
              region: { startLine: line },
            },
          },
        ],
        partialFingerprints: { "headwater/v1": [kind, name, column ?? ""].join(":") },
      };
    },
  );
  const rules = RULES.map((id) => ({
    id,
    shortDescription: { text: MEANINGS[id] },
    fullDescription: { text: `${MEANINGS[id]}.` },
    help: { text: `Set check.${id} in headwater.yaml to pass, warn or fail.` },
  }));
  const invocation = {
    executionSuccessful: true,
    toolExecutionNotifications: gaps.map(({ message }) => ({ level: "warning", message: sarifMessage(message) })),
  };
  const run = {
    tool: { driver: { name: "Headwater", version: manifest.version, rules } },
    invocations: [invocation],
    results,
  };
  return `${JSON.stringify({ $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] }, undefined, 2)}\n`;
}
