import { existsSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Intake } from "../intake/intake.ts";
import { Ledger } from "../ledger/ledger.ts";
import { Failure } from "../model/failure.ts";
import { type Config, DEFAULT_STORE, nearestFile, storeOf } from "./config/config.ts";
import type { Station } from "./context.ts";

export interface StationOptions {
  /** A SQLite file or a `postgres://` URL. Without it, the config's store. */
  readonly db?: string;
  readonly create?: boolean;
  readonly clock?: () => number;
}

export async function openStation(config: Config, { db, create, clock }: StationOptions): Promise<Station> {
  const store = db ?? storeOf(config);
  const isMissing = store === join(config.directory, DEFAULT_STORE) && !existsSync(store);
  const above = isMissing && !create && nearestFile(config.directory, [DEFAULT_STORE]);
  if (above)
    throw new Failure(
      "not-found",
      `There is no store in this folder. Run this in ${dirname(dirname(above))}, which has one, or pass --db.`,
    );
  const ledger = await Ledger.open(store, { create, clock, rules: config.rules, teams: config.teams });
  // The default store lies in a user's repository, and is not for committing.
  if (isMissing) writeFileSync(join(dirname(store), ".gitignore"), "*\n");
  let intake: Promise<Intake> | undefined;
  return {
    ledger,
    config,
    intake() {
      intake ??= import("../intake/intake.ts").then((module) => new module.Intake(ledger));
      return intake;
    },
  };
}
