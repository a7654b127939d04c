import type { Contract } from "../../model/streams.ts";
import { isTopicName } from "../../source-kit/names/kafka.ts";
import type { Settings } from "../../source-kit/source.ts";

export interface Use {
  readonly topic: string;
  readonly part: Contract["part"];
}

/** The topics that the source's `subjects` gives for any of these names. */
export function mappedUses(names: readonly (string | undefined)[], { subjects = {} }: Settings): Use[] {
  const name = names.find((one) => one !== undefined && Object.hasOwn(subjects, one));
  return (name === undefined ? [] : (subjects[name] ?? [])).map((topic) => ({
    topic,
    part: name?.endsWith("-key") ? "key" : "value",
  }));
}

/**
 * The topic that a subject's name shows: `<topic>-value`, `<topic>-key` or `<topic>-<record>`.
 * Under the third strategy a subject is its record's name alone, and shows none.
 */
export function topicOfSubject(subject: string, record: string | undefined): Use[] {
  // Confluent puts a subject's context before it.
  const name = subject.replace(/^:\.[^:]*:/, "");
  const [, topic = "", part] = /^(.+)-(key|value)$/.exec(name) ?? [];
  if (isTopicName(topic)) return [{ topic, part: part === "key" ? "key" : "value" }];
  const before = record && name.endsWith(`-${record}`) ? name.slice(0, -record.length - 1) : "";
  return isTopicName(before) ? [{ topic: before, part: /(?:^|\.)Key$/.test(record ?? "") ? "key" : "value" }] : [];
}
