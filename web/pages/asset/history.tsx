import type { ReactNode } from "react";
import type { Shown } from "../../api.ts";
import { Badge } from "../../parts/badge.tsx";
import { Diff } from "../../parts/code.tsx";
import { Gaps } from "../../parts/gaps.tsx";
import { Card } from "../../parts/page.tsx";
import { Table } from "../../parts/table.tsx";
import { clockTime } from "../../times.ts";

export function HistoryTab({ asset }: { asset: Shown }): ReactNode {
  return (
    <>
      <Card title="Schema, logic, edges and owners">
        <Table
          items={asset.history}
          empty="Nothing has changed."
          columns={{
            when: ({ time }) => clockTime(time),
            what: ({ kind }) => <Badge>{kind}</Badge>,
            change: ({ summary, diff }) => (
              <div className="long stack">
                {summary}
                {diff && <Diff text={diff} />}
              </div>
            ),
          }}
        />
      </Card>
      <Gaps gaps={asset.gaps} />
    </>
  );
}
