import { once } from "../../model/once.ts";
import { childAt, childrenAt, descendants, type Element } from "../../source-kit/formats/xml.ts";

/** A value as it stood when the package was saved. */
export interface Setting {
  readonly text: string;
  /** A run may give it another value. */
  readonly varies?: boolean;
}

/** Variables and parameters, by `Namespace::Name` or by the name alone. */
export type Variables = (name: string) => Setting | undefined;

/** An attribute since SQL Server 2012, and a child element before. */
export function propertyOf(element: Element | undefined, name: string): string | undefined {
  return element?.attributes[name] ?? childrenAt(element, "Property").find((one) => one.attributes.Name === name)?.text;
}

/** The elements of a name, in their list since SQL Server 2012, and directly in their holder before. */
export function membersAt(element: Element | undefined, name: string): Element[] {
  return [...childrenAt(element, `${name}s`, name), ...childrenAt(element, name)];
}

const TERM =
  /\s*(?:"((?:[^"\\]|\\[\s\S])*)"|@\[([^\]]+)\]|@(\w+)|\(\s*DT_\w+[\s,\d]*\)|(?:[LR]?TRIM\s*)?\(|[+)])\s*/giy;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "", t: "\t" };

/** Works out an expression that only joins texts and variables. Undefined for any other. */
function evaluate(expression: string, variables: Variables): Setting | undefined {
  const terms = [...expression.matchAll(TERM)];
  if (terms.reduce((length, [term]) => length + term.length, 0) !== expression.length) return undefined;
  const parts = terms.map(([, literal, bracketed, bare]): Setting | undefined => {
    const name = bracketed ?? bare;
    if (name) return variables(name);
    return { text: literal?.replace(/\\([\s\S])/g, (_, letter: string) => ESCAPES[letter] ?? letter) ?? "" };
  });
  if (!parts.every((part) => part !== undefined)) return undefined;
  return { text: parts.map(({ text }) => text).join(""), varies: parts.some(({ varies }) => varies) };
}

function worked(expression: string | undefined, stored: string | undefined, variables: Variables): Setting | undefined {
  if (!expression) return stored === undefined ? undefined : { text: stored };
  const value = evaluate(expression, variables);
  return value?.text ? value : { text: stored ?? "", varies: true };
}

/** A property's value: that of the expression on it, if there is one, else the stored one. */
export function settingOf(
  holder: Element,
  name: string,
  stored: string | undefined,
  variables: Variables,
): Setting | undefined {
  const expression = childrenAt(holder, "PropertyExpression").find(({ attributes }) => attributes.Name === name);
  return worked(expression?.text, stored, variables);
}

export function projectParameters(root: Element | undefined): Variables {
  const values = new Map(
    childrenAt(root, "Parameter").map((one) => [
      `$Project::${one.attributes.Name}`,
      propertyOf(childAt(one, "Properties"), "Value"),
    ]),
  );
  return (name) => {
    const text = values.get(name);
    return text === undefined ? undefined : { text };
  };
}

/** The variables that loops and tasks set, each with the files that a loop goes through where that is its value. */
export function assignedIn(root: Element, variables: Variables): Map<string | undefined, string | undefined> {
  const assigned = new Map<string | undefined, string | undefined>();
  for (const one of descendants(root)) {
    const written = [
      one.attributes.DtsVariableName && one.name === "ResultBinding" ? one.attributes.DtsVariableName : "",
      one.attributes.ReadWriteVariables,
    ];
    for (const name of written.join().split(",")) assigned.set(name.trim(), assigned.get(name.trim()));
    const loop = childAt(one, "ForEachEnumerator");
    if (!loop) continue;
    const stored = Object.assign({}, ...descendants(loop, "FEFEProperty").map(({ attributes }) => attributes));
    const folder = settingOf(loop, "Directory", stored.Folder, variables)?.text.replace(/[\\/]+$/, "");
    const files =
      folder && stored.FileNameRetrievalType === "0"
        ? `${folder}\\${settingOf(loop, "FileSpec", stored.FileSpec, variables)?.text}`
        : undefined;
    for (const mapping of membersAt(one, "ForEachVariableMapping"))
      assigned.set(propertyOf(mapping, "VariableName"), files);
  }
  return assigned;
}

/** The variables that a container declares, over those around it. */
export function variablesIn(
  container: Element,
  outer: Variables,
  assigned: ReadonlyMap<string | undefined, string | undefined>,
): Variables {
  const declared = new Map<string, Element>();
  const fullNameOf = (one: Element): string =>
    `${propertyOf(one, "Namespace") ?? "$Package"}::${propertyOf(one, "ObjectName")}`;
  for (const one of [...membersAt(container, "Variable"), ...membersAt(container, "PackageParameter")])
    declared.set(fullNameOf(one), one).set(propertyOf(one, "ObjectName") ?? "", one);
  const variables: Variables = once((name: string) => {
    const one = declared.get(name);
    if (!one) return outer(name);
    const files = assigned.get(fullNameOf(one));
    const stored = childAt(one, "VariableValue")?.text ?? propertyOf(one, "ParameterValue") ?? "";
    if (assigned.has(fullNameOf(one))) return files ? { text: files } : { text: stored, varies: true };
    const isWorked = /^(?:true|-1)$/i.test(propertyOf(one, "EvaluateAsExpression") ?? "");
    return worked(isWorked ? propertyOf(one, "Expression") : undefined, stored, variables);
  }, undefined);
  return variables;
}
