/** Works each key out once. A definition that leads back to itself gives `circular` there. */
export function once<Key, Value>(work: (key: Key) => Value, circular: Value): (key: Key) => Value {
  const known = new Map<Key, { value: Value }>();
  return (key) => {
    const found = known.get(key);
    if (found) return found.value;
    const entry = { value: circular };
    known.set(key, entry);
    entry.value = work(key);
    return entry.value;
  };
}

/** Works a value out once for each object, and keeps it only for as long as that object lives. */
export function oncePer<Key extends object, Value>(work: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, { readonly value: Value }>();
  return (key) => {
    const found = known.get(key) ?? { value: work(key) };
    known.set(key, found);
    return found.value;
  };
}
