/**
 * A source may name two things alike. Their accounts would replace each other, so later ones are numbered.
 * Scopes are counted apart for each `within`.
 */
export function scopesApart(): (scope: string, within: string | number) => string {
  const counts = new Map<string, number>();
  return (scope, within) => {
    const key = `${within}\t${scope}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return count === 1 ? scope : `${scope}#${count}`;
  };
}
