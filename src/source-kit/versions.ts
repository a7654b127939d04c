import { oncePer } from "../model/once.ts";
import { areSpeltAlike } from "../model/parsed.ts";

/** `versions` is the scan's. `given` is plain data, and all that the work depends on. */
export type Memo<Value> = (versions: object | undefined, key: string, given: unknown, work: () => Value) => Value;

/** Makes a memo that the versions of a tree share. Under each key it keeps the last value, until other things are given. */
export function acrossVersions<Value>(): Memo<Value> {
  const kept = oncePer((_versions: object) => new Map<string, { readonly given: unknown; readonly value: Value }>());
  return (versions, key, given, work) => {
    const known = versions && kept(versions);
    const earlier = known?.get(key);
    if (earlier && areSpeltAlike(earlier.given, given)) return earlier.value;
    const value = work();
    known?.set(key, { given, value });
    return value;
  };
}
