/** Works a value out once for each run of calls with one key, and keeps only the last. */
export function onceInARow<Key, Value>(work: (key: Key) => Value): (key: Key) => Value {
  let last: { readonly key: Key; readonly value: Value } | undefined;
  return (key) => {
    if (!last || last.key !== key) last = { key, value: work(key) };
    return last.value;
  };
}
