/** Gives the line of any offset into the text. */
export function lineFinder(text: string): (offset: number) => number {
  const ends: number[] = [];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) ends.push(at);
  return (offset) => {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] ?? 0) < offset) low = middle + 1;
      else high = middle;
    }
    return low + 1;
  };
}

/** A log without what a terminal or a web page adds on the way: colour codes and no-break spaces. */
export function plainLog(text: string): string {
  return text.replace(/\p{Cc}\[[\d;]*m/gu, "").replaceAll("\u00a0", " ");
}
