import { Handle, type Node, type NodeProps, Position } from "@xyflow/react";
import { EyeOff } from "lucide-react";
import { createContext, memo, type ReactNode, useContext } from "react";
import { count } from "../../src/model/count.ts";
import { splitName } from "../names.ts";
import { colourOf, Logo } from "../parts/systems.tsx";
import { ago } from "../times.ts";
import { type DrawnAsset, type Fold, hasFoot } from "./layout.ts";

export type AssetNode = Node<{ asset: DrawnAsset; gaps: number; isStart: boolean }, "asset">;
export type FoldNode = Node<{ fold: Fold }, "fold">;

/** What a click in the drawing does. Where one is absent, its buttons are too. */
export interface Actions {
  onAsset?(id: string): void;
  onFold?(id: string): void;
  onEdge?(from: string, to: string): void;
  onOpen?(id: string, direction: "upstream" | "downstream"): void;
}

export const ActionsContext = createContext<Actions>({});

function Handles({ id }: { id?: string }): ReactNode {
  return (
    <>
      <Handle id={id} type="target" position={Position.Left} isConnectable={false} />
      <Handle id={id} type="source" position={Position.Right} isConnectable={false} />
    </>
  );
}

function Status({ asset: { run, updated, late } }: { asset: DrawnAsset }): ReactNode {
  if (run?.state === "failed") return <span className="status bad">failed {ago(run.time)}</span>;
  if (late && updated) return <span className="status warn">late · {ago(updated)}</span>;
  if (run?.state === "running") return <span className="status accent">running</span>;
  return updated && <span className="status good">{ago(updated)}</span>;
}

function AssetBox({ data: { asset, gaps, isStart } }: NodeProps<AssetNode>): ReactNode {
  const { onAsset, onOpen } = useContext(ActionsContext);
  const { lead, last } = splitName(asset);
  const opener = (direction: "upstream" | "downstream"): ReactNode =>
    onOpen &&
    asset.more[direction] > 0 && (
      <button
        type="button"
        className={`opener ${direction}`}
        aria-label={`Show ${asset.more[direction]} more ${direction} of ${last}`}
        onClick={() => onOpen(asset.id, direction)}
      >
        +{asset.more[direction]}
      </button>
    );
  return (
    <div
      className={["box", isStart && "start", asset.difference].filter(Boolean).join(" ")}
      style={{ borderLeftColor: colourOf(asset.system) }}
    >
      <div className="box-head">
        <Handles id="asset" />
        <button
          type="button"
          title={asset.name}
          disabled={!onAsset || asset.kind === "restricted"}
          onClick={() => onAsset?.(asset.id)}
        >
          <Logo system={asset.system} />
          <span>
            <b>{last}</b>
            <small>
              {[
                asset.difference,
                asset.kind,
                asset.environment !== "prod" && asset.environment,
                asset.kind === "file" && asset.namespace,
                lead,
              ]
                .filter(Boolean)
                .join(" · ")}
            </small>
          </span>
        </button>
        {gaps > 0 && (
          <span className="gap-mark" role="img" aria-label={count(gaps, "gap")} title={count(gaps, "gap")}>
            <EyeOff size={12} />
          </span>
        )}
        {opener("upstream")}
        {opener("downstream")}
      </div>
      {asset.columns.map((column) => (
        <div key={column} className="box-column">
          <Handles id={`column ${column}`} />
          <span>{column === "*" ? "(columns not known)" : column}</span>
        </div>
      ))}
      {hasFoot(asset) && (
        <div className="box-foot">
          <span>{asset.owners.join(", ")}</span>
          <Status asset={asset} />
        </div>
      )}
    </div>
  );
}

function FoldBox({ data: { fold } }: NodeProps<FoldNode>): ReactNode {
  const { onFold } = useContext(ActionsContext);
  return (
    <div className="box fold" style={{ borderLeftColor: colourOf(fold.system) }}>
      <div className="box-head">
        <Handles id="asset" />
        <button type="button" onClick={() => onFold?.(fold.id)}>
          <Logo system={fold.system} />
          <span>
            <b>{count(fold.members.length, fold.label)}</b>
            <small>Open the list</small>
          </span>
        </button>
      </div>
    </div>
  );
}

export const NODE_TYPES = { asset: memo(AssetBox), fold: memo(FoldBox) };
