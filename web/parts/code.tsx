import type { ReactNode } from "react";

interface Line {
  readonly text: string;
  readonly look?: string;
  readonly number?: number;
}

function Lines({ lines }: { lines: readonly Line[] }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard
    <pre className="code" tabIndex={0}>
      {[...lines.entries()].map(([position, { text, look, number }]) => (
        <span key={position} className={look} data-line={number ?? ""}>{`${text}\n`}</span>
      ))}
    </pre>
  );
}

/** Text with line numbers, in which the `marked` lines stand out. */
export function Code({
  text,
  first = 1,
  marked = [],
}: {
  text: string;
  first?: number;
  marked?: readonly number[];
}): ReactNode {
  const lines = text.split("\n").map((line, offset) => ({
    text: line,
    number: first + offset,
    look: marked.includes(first + offset) ? "marked" : undefined,
  }));
  return <Lines lines={lines} />;
}

const DIFF_LOOKS: Readonly<Record<string, string>> = { "+": "plus", "-": "minus" };

export function Diff({ text }: { text: string }): ReactNode {
  return <Lines lines={text.split("\n").map((line) => ({ text: line, look: DIFF_LOOKS[line.charAt(0)] }))} />;
}

/** Something to copy and type. */
export function Snippet({ text }: { text: string }): ReactNode {
  return <Lines lines={text.split("\n").map((line) => ({ text: line }))} />;
}
