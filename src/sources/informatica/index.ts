import { csvFiles } from "../../source-kit/catalogs/csv.ts";
import type { System } from "../../source-kit/source.ts";
import { rowReader } from "./rows.ts";

const KINDS = [["association", "from object", "to object"]];

export const informatica: System = {
  type: "informatica",
  summary: "The custom lineage CSV files of Informatica's Enterprise Data Catalog",
  files: csvFiles("Informatica", KINDS, rowReader),
};
