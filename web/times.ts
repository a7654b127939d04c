import { DAY, HOUR, MINUTE, SECOND } from "../src/model/time.ts";

const UNITS = [
  ["d", DAY],
  ["h", HOUR],
  ["min", MINUTE],
] as const;

function span(milliseconds: number): string {
  const [unit, size] = UNITS.find(([, length]) => milliseconds >= length) ?? ["s", SECOND];
  return `${Math.floor(milliseconds / size)} ${unit}`;
}

export function ago(time: string): string {
  const passed = Date.now() - Date.parse(time);
  return Math.abs(passed) < MINUTE ? "just now" : passed < 0 ? `in ${span(-passed)}` : `${span(passed)} ago`;
}

export function clockTime(time: string): string {
  return `${time.slice(0, 10)} ${time.slice(11, 16)} UTC`;
}
