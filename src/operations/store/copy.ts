import { Ledger } from "../../ledger/ledger.ts";
import { copyStore } from "../../ledger/upkeep/copy.ts";
import { Failure } from "../../model/failure.ts";

/** Copies a store whole into a new one, of either kind. It is no route: a server must not write where a caller says. */
export async function copyBetween(
  from: string,
  to: string,
): Promise<{ from: string; to: string; rows: Record<string, number> }> {
  const source = await Ledger.open(from, { create: false }).catch((error: unknown) => {
    const isMissing = error instanceof Failure && error.code === "not-found";
    throw isMissing ? new Failure("not-found", `There is no store at ${from} to copy from.`) : error;
  });
  try {
    const target = await Ledger.open(to);
    try {
      if (source.store.location === target.store.location)
        throw new Failure("bad-input", "A store cannot be copied onto itself.");
      return { from: source.store.location, to: target.store.location, rows: await copyStore(source, target) };
    } finally {
      await target.close();
    }
  } finally {
    await source.close();
  }
}
