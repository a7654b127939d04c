import type { ReactNode } from "react";

export type Tone = "good" | "warn" | "bad" | "plain" | "accent";

const TONES: Readonly<Record<string, Tone>> = {
  ok: "good",
  completed: "good",
  confirmed: "good",
  live: "good",
  approved: "good",
  resolved: "good",
  passed: "good",
  added: "good",
  late: "warn",
  stale: "warn",
  dormant: "warn",
  unconfirmed: "warn",
  unknown: "warn",
  proposed: "warn",
  aborted: "warn",
  high: "warn",
  failed: "bad",
  breaks: "bad",
  open: "bad",
  critical: "bad",
  removed: "bad",
  refused: "bad",
  revoked: "bad",
  running: "accent",
};

export function Badge({ children, tone }: { children: string; tone?: Tone }): ReactNode {
  return (
    <span className={`badge ${tone ?? (Object.hasOwn(TONES, children) ? TONES[children] : "plain")}`}>{children}</span>
  );
}

/** The kind of a finding or a cause: `failed-run` reads "failed run". */
export function KindBadge({ kind, mild = false }: { kind: string; mild?: boolean }): ReactNode {
  return <Badge tone={mild ? "plain" : kind.startsWith("failed") ? "bad" : "warn"}>{kind.replaceAll("-", " ")}</Badge>;
}

export function Tags({ tags = [] }: { tags: readonly string[] | undefined }): ReactNode {
  return tags.map((tag) => (
    <Badge key={tag} tone="warn">
      {tag}
    </Badge>
  ));
}
