import { benchCheck } from "./check/index.ts";
import { benchCheckSpeed } from "./check/speed.ts";
import { benchCode } from "./code.ts";
import { benchDbtColibri } from "./dbt-colibri.ts";
import { benchDbtCompile } from "./dbt-compile.ts";
import { benchDbtSource } from "./dbt-source.ts";
import { benchEstate } from "./estate/index.ts";
import { benchField } from "./field/index.ts";
import { benchIngest } from "./ingest.ts";
import { benchKafka } from "./kafka.ts";
import { benchMarquez } from "./marquez.ts";
import { describeMachine } from "./measure.ts";
import { benchPatterns } from "./patterns.ts";
import { benchQueryLog } from "./query-log.ts";
import { benchScan } from "./scan.ts";
import { benchWeb } from "./web.ts";
import { benchWhy } from "./why.ts";

const BENCHMARKS: Readonly<Record<string, (argument?: string) => Promise<void>>> = {
  scan: (models) => benchScan(models === undefined ? undefined : Number(models)),
  "dbt-source": benchDbtSource,
  "dbt-compile": benchDbtCompile,
  "dbt-colibri": benchDbtColibri,
  code: (files) => benchCode(files === undefined ? undefined : Number(files)),
  estate: benchEstate,
  ingest: benchIngest,
  patterns: benchPatterns,
  marquez: benchMarquez,
  kafka: benchKafka,
  check: benchCheck,
  "check-speed": benchCheckSpeed,
  field: benchField,
  why: benchWhy,
  web: benchWeb,
  "query-log": benchQueryLog,
};

const [chosen, argument] = process.argv.slice(2);
if (chosen !== undefined && !Object.hasOwn(BENCHMARKS, chosen)) {
  console.error(
    "Usage: npm run bench -- [scan [MODELS] | code [FILES] | dbt-source PROJECT,MANIFEST | dbt-compile [MODELS] | dbt-colibri TARGET,COMMAND | estate [TABLES,STORE] | ingest [sqlite | postgres] | patterns [EVENTS] | marquez [URL] | kafka [RUNS] | check [SEED] | check-speed REPOSITORY[,RUNS] | field FOLDER | why [SEED] | query-log [ROWS] | web]",
  );
  process.exit(2);
}
console.log(describeMachine());
for (const [name, run] of Object.entries(BENCHMARKS)) {
  if (name !== (chosen ?? name)) continue;
  console.log(`\n${name}`);
  await run(argument);
}
