import type { ReactNode } from "react";
import { count } from "../../src/model/count.ts";
import { useAnswer } from "../api.ts";
import { Answer } from "../parts/answer.tsx";
import { Badge } from "../parts/badge.tsx";
import { Card, Page } from "../parts/page.tsx";
import { Pager, useOffset } from "../parts/pager.tsx";
import { Table } from "../parts/table.tsx";
import { When } from "../parts/when.tsx";

export function LogPage(): ReactNode {
  const log = useAnswer("log", { offset: useOffset() });
  return (
    <Page title="Audit log" lead="Every change and approval, newest first.">
      <Answer of={log}>
        {({ entries, next, total }) => (
          <Card title={count(total, "entry", "entries")} actions={<Pager next={next} />}>
            <Table
              items={entries}
              empty="Nothing has been changed yet."
              columns={{
                when: ({ time }) => <When time={time} />,
                who: ({ by }) => by,
                action: ({ action }) => <Badge>{action}</Badge>,
                detail: ({ detail }) => <span className="long">{detail}</span>,
              }}
            />
          </Card>
        )}
      </Answer>
    </Page>
  );
}
