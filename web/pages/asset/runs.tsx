import type { ReactNode } from "react";
import { formatDuration } from "../../../src/model/time.ts";
import { useAddress } from "../../address.ts";
import { type Shown, useAnswer } from "../../api.ts";
import { Answer } from "../../parts/answer.tsx";
import { Badge } from "../../parts/badge.tsx";
import { Card } from "../../parts/page.tsx";
import { Pager, useOffset } from "../../parts/pager.tsx";
import { Table } from "../../parts/table.tsx";
import { clockTime } from "../../times.ts";

export function RunsTab({ asset }: { asset: Shown }): ReactNode {
  const runs = useAnswer("runs", { name: asset.id, at: useAddress().one("at"), offset: useOffset() });
  return (
    <Card title="Runs" actions={<Pager next={runs.data?.next ?? null} />}>
      <Answer of={runs}>
        {(answer) => (
          <Table
            items={answer.runs}
            empty="No job reports its runs for this asset."
            columns={{
              when: ({ time }) => clockTime(time),
              job: ({ job }) => <span className="long">{job.name}</span>,
              state: ({ state }) => <Badge>{state}</Badge>,
              took: ({ start, end }) => start && end && formatDuration(Date.parse(end) - Date.parse(start)),
              rows: ({ outputs }) =>
                outputs
                  .find(({ id, rows }) => rows !== undefined && (id === asset.id || asset.kind === "job"))
                  ?.rows?.toLocaleString("en-US"),
              error: ({ error }) => error && <span className="long">{error}</span>,
            }}
          />
        )}
      </Answer>
    </Card>
  );
}
