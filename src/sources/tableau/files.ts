import { unreadable } from "../../source-kit/failure.ts";
import { stemOf } from "../../source-kit/files/archive.ts";
import { childAt } from "../../source-kit/formats/xml.ts";
import { closeAccount, openAccount } from "../../source-kit/frames/account.ts";
import { distinctNames } from "../../source-kit/names/titles.ts";
import type { Finding, ScanContext, SourceFile } from "../../source-kit/source.ts";
import { type DataSource, describeDataSource, publishedAsset } from "./data-source.ts";
import { readDocument } from "./document.ts";
import { addPublished, addWorkbook } from "./workbook.ts";

const TABLEAU = "tableau";

function isDataSource({ extension }: SourceFile): boolean {
  return extension.startsWith("tds");
}

/** Data sources are read first, since workbooks name them. */
export async function* readTableauFiles(files: readonly SourceFile[], context: ScanContext): AsyncIterable<Finding> {
  const published = new Map<string, DataSource>();
  const workbooks = files.filter((file) => !isDataSource(file));
  const names = distinctNames(
    workbooks,
    ({ path }) => stemOf(path),
    ({ path }) => path,
  );
  for (const file of [...files.filter(isDataSource), ...workbooks]) {
    try {
      const [root, account] = [await readDocument(file), openAccount()];
      const given = { where: { file: file.path }, traits: {}, published };
      if (root.name === "workbook") {
        const asset = { namespace: TABLEAU, name: names.get(file) ?? stemOf(file.path) };
        addWorkbook(account, { ...given, root, asset }, context);
      } else {
        // A server makes a data source's id from its name, by leaving out all but these characters.
        const id =
          childAt(root, "repository-location")?.attributes.id ?? stemOf(file.path).replace(/[^\p{L}\d_-]/gu, "");
        const source = describeDataSource(root, publishedAsset(TABLEAU, id));
        addPublished(account, source, given, context);
        published.set(id, source);
      }
      yield closeAccount(account, `file:${file.place}`, file.place);
    } catch (error) {
      yield unreadable(file, error);
    }
  }
}
