import { posix } from "node:path";
import type { AssetName } from "../../model/assets.ts";
import { gap } from "../../model/gaps.ts";
import { groupBy } from "../../model/grouping.ts";
import { mentionsIn } from "../../model/mentions.ts";
import { sparkApplication } from "../../model/sameness.ts";
import { closeAccount, type OpenAccount, openAccount } from "../../source-kit/frames/account.ts";
import type { FileText, Finding, Settings } from "../../source-kit/source.ts";
import { FLINK_SIGN } from "../code/signs.ts";
import { finish } from "./job.ts";
import { runLeftOver } from "./left-over.ts";
import type { Program } from "./notebook.ts";
import { follow } from "./run.ts";
import { signWrites } from "./signatures.ts";
import { sqlFinder } from "./sql-files.ts";
import { givenAway, unfollowedIn } from "./unfollowed.ts";

/** All that it takes to follow a scan's Python. It is plain data, and can be sent to another thread. */
export interface Programs {
  readonly programs: ReadonlyMap<FileText, Program>;
  /** Those to run. The others are run only where these import them. */
  readonly entries: readonly FileText[];
  readonly sqlFiles: readonly FileText[];
  readonly settings: Settings;
  /** The place that the scan covers. */
  readonly root: string;
}

export interface Followed {
  readonly accounts: readonly (Finding & { kind: "account" })[];
  /** The names of the SQL files that the programs looked for. */
  readonly sought: readonly string[];
}

/** A file whose tasks or assets do all its work is no job itself. */
function isUsed(job: AssetName, { claims, logic, gaps }: OpenAccount): boolean {
  const ends = claims.flatMap((claim) => (claim.kind === "edge" ? [claim.from, claim.to, claim.via] : []));
  const runners = logic.map((one) => one.kind === "sql" && one.via);
  return (
    [...ends, ...runners].includes(job) || (claims.length + logic.length > 0 && gaps.some(({ about }) => about === job))
  );
}

export function followPrograms({ programs, entries, sqlFiles, settings, root }: Programs, versions: object): Followed {
  const sought = new Set<string>();
  const modules = follow(programs, entries, sqlFinder(sqlFiles, sought), settings, versions);
  const accounts: Followed["accounts"][number][] = [];
  // spark-submit names an application for its script, unless the script does. Scripts that share a name are not one job.
  const applicationOf = (file: FileText): string | undefined =>
    modules.get(file)?.job.application ??
    (/\bSparkSession\b/.test(programs.get(file)?.code ?? "") ? posix.basename(file.path) : undefined);
  const applications = groupBy(programs.keys(), applicationOf);
  for (const [file, { code, isNotebook, unread }] of programs) {
    const module = modules.get(file);
    const account = module?.job.account ?? openAccount();
    if (module) {
      const { asset } = module.job;
      if (!FLINK_SIGN.test(code)) runLeftOver(module, code);
      finish(module.job);
      signWrites(module);
      const mentions = unread.length > 0 ? mentionsIn(file.text, "sql") : undefined;
      for (const language of unread)
        account.gaps.push(gap("python-cells", { language }, { file: file.path, about: asset, mentions }));
      if (account.claims.length + account.logic.length > 0) account.gaps.push(...givenAway(file, module.job));
      if (isUsed(asset, account)) {
        account.claims.push({ kind: "asset", asset, assetKind: isNotebook ? "notebook" : "job" });
        const name = applicationOf(file);
        if (name && applications.get(name)?.length === 1)
          account.claims.push({ kind: "same", asset, as: sparkApplication(name) });
      }
    }
    account.gaps.push(...unfollowedIn(file, code, root));
    if (account.claims.length + account.gaps.length > 0 || file.place === root)
      accounts.push(closeAccount(account, `file:${file.place}`, file.place));
  }
  return { accounts, sought: [...sought] };
}
