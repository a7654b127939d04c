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
