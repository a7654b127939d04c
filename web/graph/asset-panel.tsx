import type { ReactNode } from "react";
import { Link } from "wouter";
import { addressOf, useAddress } from "../address.ts";
import { useAnswer } from "../api.ts";
import { splitName } from "../names.ts";
import { Answer } from "../parts/answer.tsx";
import { Tags } from "../parts/badge.tsx";
import { Gaps } from "../parts/gaps.tsx";
import { Empty, Facts } from "../parts/page.tsx";
import { useFirst } from "../parts/table.tsx";
import { type Closable, Panel } from "./panel.tsx";

export function AssetPanel({ id, onClose }: Closable & { id: string }): ReactNode {
  const address = useAddress();
  const at = address.one("at");
  const shown = useAnswer("show", { name: id, at });
  const { shown: columns, more } = useFirst(shown.data?.columns ?? []);
  return (
    <Panel title={shown.data ? splitName(shown.data).last : "Asset"} onClose={onClose}>
      <Answer of={shown}>
        {(asset) => (
          <>
            {asset.description && <p>{asset.description}</p>}
            <Facts
              facts={{
                Name: asset.name,
                Kind: `${asset.system} ${asset.kind}`,
                Owner: asset.owners.join(", ") || "nobody",
                Tags: asset.tags.join(", "),
              }}
            />
            <div className="row">
              <Link className="button primary" href={addressOf("/asset", { name: id, at })}>
                Open its page
              </Link>
              <Link className="button" href={addressOf("/graph", { name: id, at })}>
                Centre on it
              </Link>
            </div>
            <h3>Follow a column</h3>
            {columns.length === 0 && <Empty>No source gives its columns.</Empty>}
            <div className="choices">
              {columns.map(({ name, type, tags }) => (
                <button
                  type="button"
                  key={name}
                  disabled={name === "restricted"}
                  onClick={() => address.set({ name: id, column: name, asset: undefined })}
                >
                  <code>{name}</code>
                  <Tags tags={tags} />
                  <small>{type}</small>
                </button>
              ))}
            </div>
            {more}
            <Gaps gaps={asset.gaps} />
          </>
        )}
      </Answer>
    </Panel>
  );
}
