import type { ReactNode } from "react";
import type { OutputOf } from "../../api.ts";
import { Card, Empty } from "../../parts/page.tsx";

type Week = OutputOf<"health">["history"][number];

const [WIDTH, HEIGHT, LEFT, BOTTOM] = [340, 130, 34, 20];

export function Plot({
  title,
  unit = "",
  weeks,
  figure,
}: {
  title: string;
  unit?: string;
  weeks: readonly Week[];
  figure(week: Week): number | null;
}): ReactNode {
  const top = unit === "%" ? 100 : Math.max(1, ...weeks.map((week) => figure(week) ?? 0));
  const step = (WIDTH - LEFT) / Math.max(weeks.length, 4);
  const yOf = (value: number): number => 8 + (HEIGHT - BOTTOM - 8) * (1 - value / top);
  const told = weeks.map((week) => `${week.week.slice(0, 10)}: ${figure(week) ?? "none"}`).join(", ");
  return (
    <Card title={title}>
      {weeks.every((week) => figure(week) === null) ? (
        <Empty>Nothing to plot yet.</Empty>
      ) : (
        <svg className="plot" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img" aria-label={`${title}. ${told}`}>
          {[0, top].map((value) => (
            <g key={value}>
              <line x1={LEFT} x2={WIDTH} y1={yOf(value)} y2={yOf(value)} />
              <text x={LEFT - 5} y={yOf(value) + 3} textAnchor="end">
                {Math.round(value)}
                {unit}
              </text>
            </g>
          ))}
          {weeks.map((week, position) => {
            const [x, value] = [LEFT + (position + 0.2) * step, figure(week) ?? 0];
            return (
              <g key={week.week}>
                <rect x={x} y={yOf(value)} width={0.6 * step} height={yOf(0) - yOf(value)} rx="2">
                  <title>{`${value}${unit}`}</title>
                </rect>
                {(weeks.length - 1 - position) % Math.ceil(weeks.length / 6) === 0 && (
                  <text x={x + 0.3 * step} y={HEIGHT - 5} textAnchor="middle">
                    {week.week.slice(5, 10)}
                  </text>
                )}
              </g>
            );
          })}
        </svg>
      )}
    </Card>
  );
}
