// A program: takes the last migration of the store that it is given, and dies before the transaction ends.
import { MIGRATIONS, migrate } from "../../src/ledger/store/migrations.ts";
import { openPostgres } from "../../src/ledger/store/postgres.ts";
import { openSqlite } from "../../src/ledger/store/sqlite.ts";

const [db] = process.argv.slice(2);
const dying = async (...given) => {
  await MIGRATIONS.at(-1)(...given);
  process.kill(process.pid, "SIGKILL");
};
await migrate(await (db.startsWith("postgres") ? openPostgres(db) : openSqlite(db)), MIGRATIONS.with(-1, dying));
