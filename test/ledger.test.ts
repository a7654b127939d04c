import { join } from "node:path";
import { ledgerSuite } from "./support/ledger-suite.ts";
import { scratch } from "./support/scratch.ts";

ledgerSuite((_context, throwaway) => (throwaway ? ":memory:" : join(scratch(), "store.db")), 60);
