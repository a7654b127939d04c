export interface Prompt {
  readonly name: string;
  readonly description: string;
  readonly arguments: readonly { readonly name: string; readonly description: string; readonly required: boolean }[];
  text(given: Readonly<Record<string, string | undefined>>): string;
}

const REPORT = `In your report, keep confirmed edges apart from unconfirmed and dormant ones, quote the evidence for each claim that matters, and end with the gaps. Where an answer has a cursor, follow it before you call anything complete.`;

export const PROMPTS: readonly Prompt[] = [
  {
    name: "trace_topic",
    description: "Follow a Kafka topic from what writes it to where its data ends up",
    arguments: [
      { name: "topic", description: "The topic's name", required: true },
      { name: "field", description: "One field to follow", required: false },
    ],
    text: ({ topic, field }) => `Trace the topic ${topic}.
1. Call producers, schema, processors, consumers and sinks on it, and on each topic that a processor writes.
2. Call trace on ${field ? `${topic}.${field}` : "it"} to follow it through the warehouse to the dashboards.
3. Call evidence on each unconfirmed hop. If you can show that one is right or wrong, call propose.
4. Call export_openlineage on it, for the reviewer.
${REPORT}`,
  },
  {
    name: "review_change",
    description: "Say what a change to SQL or a schema would break, and who to tell",
    arguments: [
      { name: "change", description: "The new SQL or schema, or a description of the change", required: true },
    ],
    text: ({ change }) => `Review this change:

${change}

1. Find the assets that it touches with search and show.
2. Call check with the new SQL or columns, or check_schema for a topic's schema. With only a description, call impact with the kind of change.
3. List what breaks, what changes values and what changes rows, each with its owner. Treat what is unknown as not safe.
${REPORT}`,
  },
  {
    name: "triage_incident",
    description: "Find why an asset is late or wrong, who owns the cause, and who else is hit",
    arguments: [
      { name: "asset", description: "The table or dashboard that looks wrong", required: true },
      { name: "symptom", description: "What was noticed, and when", required: false },
    ],
    text: ({ asset, symptom }) => `Triage an incident on ${asset}.${symptom ? ` What was noticed: ${symptom}` : ""}
1. Call why on it. Check the first causes against the symptom, with runs, changes and evidence.
2. Call impact on the asset at fault, to see who else is hit.
3. Give the likely cause, its owner and runbook, and the owners to tell.
${REPORT}`,
  },
];
