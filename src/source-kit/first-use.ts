/** A reader that is loaded, with its parsers, only once a scan has something for it. */
export function onFirstUse<Given extends unknown[], Item>(
  load: () => Promise<(...given: Given) => AsyncIterable<Item>>,
): (...given: Given) => AsyncIterable<Item> {
  return async function* (...given) {
    yield* (await load())(...given);
  };
}
