import type { ReactNode } from "react";
import { ago, clockTime } from "../times.ts";

export function When({ time }: { time: string | undefined }): ReactNode {
  return time ? (
    <time dateTime={time} title={clockTime(time)}>
      {ago(time)}
    </time>
  ) : (
    <span className="muted">never</span>
  );
}
