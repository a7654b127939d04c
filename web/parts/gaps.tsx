import { CircleCheck, EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import type { Gap } from "../api.ts";
import { useFirst } from "./table.tsx";

type Told = Pick<Gap, "message"> & Partial<Pick<Gap, "source">>;

/** Every answer ends with what it could not see. `total` is for an answer that holds only the first gaps. */
export function Gaps({ gaps, total = gaps.length }: { gaps: readonly Told[]; total?: number }): ReactNode {
  const lines = new Set(gaps.map(({ message, source }) => (source ? `${message} [source: ${source}]` : message)));
  const { shown, more } = useFirst([...lines], 5);
  if (total === 0)
    return (
      <p className="no-gaps">
        <CircleCheck size={15} /> No gaps in this answer.
      </p>
    );
  return (
    <div className="gaps">
      <b>
        <EyeOff size={15} /> Could not see ({total.toLocaleString("en-US")})
      </b>
      <ul>
        {shown.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
      {more || (total > gaps.length && `"headwater gaps" lists the other ${total - gaps.length}.`)}
    </div>
  );
}
