import type { ReactNode } from "react";
import { count } from "../../../src/model/count.ts";
import { useAddress } from "../../address.ts";
import { type OutputOf, type Shown, useAnswer } from "../../api.ts";
import { Answer } from "../../parts/answer.tsx";
import { KindBadge } from "../../parts/badge.tsx";
import { Diff } from "../../parts/code.tsx";
import { Gaps } from "../../parts/gaps.tsx";
import { AssetLink, OutsideLink } from "../../parts/links.tsx";
import { Empty, Facts } from "../../parts/page.tsx";
import { When } from "../../parts/when.tsx";
import { Path, Standing } from "./reached.tsx";

function Cause({ cause, isFirst }: { cause: OutputOf<"why">["causes"][number]; isFirst: boolean }): ReactNode {
  const { evidence, runbook, path } = cause;
  const laterTitle = cause.explainedBy ? "Follows from a cause above" : "Also possible";
  return (
    <section className={isFirst ? "card cause first" : "card cause"}>
      <header>
        <h2>{isFirst ? "Most likely cause" : laterTitle}</h2>
        <span className="row">
          <Standing standing={cause.standing} />
          <KindBadge kind={cause.kind} mild={!isFirst} />
        </span>
      </header>
      <p>
        <AssetLink asset={cause.asset} column={cause.column} />: {cause.summary}
      </p>
      {evidence.message && <blockquote>{evidence.message}</blockquote>}
      {evidence.diff && <Diff text={evidence.diff} />}
      <Facts
        facts={{
          Owner: (
            <>
              <b>{cause.owners.join(", ") || "nobody"}</b> {cause.contact}
            </>
          ),
          Since: <When time={cause.time} />,
          Runbook: runbook && <OutsideLink url={runbook} />,
          Run: evidence.run,
          Commit: evidence.commit,
          Path: path.length > 0 && <Path path={path} />,
        }}
      />
    </section>
  );
}

export function WhyTab({ asset }: { asset: Shown }): ReactNode {
  const why = useAnswer("why", { name: asset.id, at: useAddress().one("at") });
  return (
    <Answer of={why}>
      {({ causes, total, examined, gaps }) => (
        <>
          {causes.length === 0 && <Empty>Nothing upstream looks wrong or has changed lately.</Empty>}
          {causes.map((cause, rank) => (
            <Cause key={`${cause.kind} ${cause.asset.id} ${cause.summary}`} cause={cause} isFirst={rank === 0} />
          ))}
          <p className="muted">
            Looked at {count(examined.assets, "asset")}, of which {examined.withRuns} report their runs.
            {total > causes.length && ` ${total - causes.length} less likely causes are not shown.`}
          </p>
          <Gaps gaps={gaps} />
        </>
      )}
    </Answer>
  );
}
