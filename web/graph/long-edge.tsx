import { BaseEdge, type Edge, type EdgeProps } from "@xyflow/react";
import type { ReactNode } from "react";
import { type Layout, type Point, pathOf, WIDTH } from "./layout.ts";

function LongEdge({ sourceX, sourceY, targetX, targetY, data, label }: EdgeProps<Edge<{ lanes: Point[] }>>): ReactNode {
  const [start, lanes] = [{ x: sourceX, y: sourceY }, data?.lanes ?? []];
  const { x, y } = lanes[0] ?? start;
  return (
    <BaseEdge path={pathOf(start, lanes, { x: targetX, y: targetY })} label={label} labelX={x + WIDTH / 2} labelY={y} />
  );
}

export const EDGE_TYPES = { long: LongEdge };

/** An edge that passes other boxes is led between them. */
export function inLanes(edge: Edge, { lanesOf }: Layout): Edge {
  const lanes = lanesOf(edge.source, edge.target);
  return lanes.length === 0 ? edge : { ...edge, type: "long", data: { lanes } };
}
