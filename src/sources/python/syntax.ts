import type { SyntaxNode, Tree } from "@lezer/common";
import { parser } from "@lezer/python";
import { lineFinder } from "../../source-kit/formats/lines.ts";
import { respelt } from "./respell.ts";
import type { Argument, Definition, Expression, Statement } from "./tree.ts";

const NOTHING: Expression = { kind: "operation", operator: "", operands: [] };
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", t: "\t", r: "", "\n": "", "\\": "\\", "'": "'", '"': '"' };
const DEEPEST = 1000;

/** Everything after the parser recurses over the tree. Each link of a chain of calls is two levels. */
function checkDepth(tree: Tree): void {
  let depth = 0;
  tree.iterate({
    enter() {
      if (++depth > DEEPEST) throw new Error(`its code is nested more than ${DEEPEST} deep`);
    },
    leave: () => void depth--,
  });
}

const strictParser = parser.configure({ strict: true });

/** Most code parses as it stands. Only the rest is respelt, and may then have a fault. */
function parsed(code: string): { source: string; tree: Tree; faultAt?: number } {
  try {
    return { source: code, tree: strictParser.parse(code) };
  } catch {
    const source = respelt(code);
    const tree = parser.parse(source);
    const cursor = tree.cursor();
    while (!cursor.type.isError && cursor.next());
    return { source, tree, faultAt: cursor.type.isError ? cursor.from : undefined };
  }
}

function childrenOf(node: SyntaxNode | null | undefined): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  for (let child = node?.firstChild; child; child = child.nextSibling)
    if (child.name !== "Comment") children.push(child);
  return children;
}

/** The nodes between separators of one name. */
function split(nodes: readonly SyntaxNode[], separator: string): SyntaxNode[][] {
  const groups: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.name === separator) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups.filter((group) => group.length > 0);
}

function inside(node: SyntaxNode | null | undefined): SyntaxNode[][] {
  return split(
    childrenOf(node).filter(({ name }) => !/^[()[\]{}]$/.test(name)),
    ",",
  );
}

/** Reads a module. What is not Python is stepped over, and `fault` is the line of the first such place. */
export function parsePython(code: string): { statements: Statement[]; fault?: number } {
  const { source, tree, faultAt } = parsed(code);
  checkDepth(tree);
  const lineAt = lineFinder(source);
  const codeOf = (node: SyntaxNode | null | undefined): string => (node ? source.slice(node.from, node.to) : "");
  const one = (nodes: readonly SyntaxNode[]): Expression => expression(nodes.find(({ name }) => /^[A-Z]/.test(name)));
  const item = (nodes: readonly SyntaxNode[]): Expression =>
    nodes[0]?.name === "*" ? { kind: "operation", operator: "spread", operands: [one(nodes)] } : one(nodes);
  const many = (nodes: readonly SyntaxNode[]): Expression =>
    nodes.some(({ name }) => name === ",") ? { kind: "list", items: split(nodes, ",").map(item) } : one(nodes);

  const partsOf = (node: SyntaxNode): (string | Expression)[] => {
    if (node.name === "ContinuedString") return childrenOf(node).flatMap(partsOf);
    const [opening = "", prefix = "", quote = ""] = /^(\w*)("""|'''|"|')/.exec(codeOf(node)) ?? [];
    const plain = (from: number, to: number): string => {
      const raw = source.slice(from, to);
      const text = /r/i.test(prefix)
        ? raw
        : raw.replace(/\\([\s\S])/g, (whole, letter: string) => ESCAPES[letter] ?? whole);
      return /f/i.test(prefix) ? text.replace(/([{}])\1/g, "$1") : text;
    };
    let at = node.from + opening.length;
    const parts = node.getChildren("FormatReplacement").flatMap((hole) => {
      const before = plain(at, hole.from);
      at = hole.to;
      return [before, one(childrenOf(hole))];
    });
    return [...parts, plain(at, node.to - quote.length)];
  };
  const comprehension = (nodes: readonly SyntaxNode[]): Expression => {
    const [made = [], ...loops] = split(nodes, "for");
    const [key = [], value] = split(made, ":");
    const clauses = loops.map((loop) => {
      const [head = [], ...tests] = split(loop, "if");
      const [target = [], over = []] = split(head, "in");
      return { target: many(target), over: one(over), tests: tests.map(one) };
    });
    return { kind: "each", key: value && one(key), item: one(value ?? key), clauses };
  };
  const argumentsOf = (list: SyntaxNode | null | undefined): Argument[] => {
    if (list?.getChild("for")) return [{ value: comprehension(childrenOf(list)) }];
    return inside(list).map((nodes) => {
      const name = nodes[1]?.name === "AssignOp" || nodes[0]?.name.startsWith("*") ? codeOf(nodes[0]) : undefined;
      return { name, value: expression(nodes.at(-1)) };
    });
  };
  const definition = (node: SyntaxNode, body: Statement[], decorators: Expression[] = []): Definition => {
    const parameters = inside(node.getChild("ParamList")).flatMap((nodes) => {
      const name = nodes.find((part) => part.name === "VariableName");
      const fallback = nodes.at(-2)?.name === "AssignOp" ? expression(nodes.at(-1)) : undefined;
      const annotation = codeOf(nodes.find((part) => part.name === "TypeDef")).replace(/^:\s*/, "");
      return name ? { name: `${nodes[0] === name ? "" : codeOf(nodes[0])}${codeOf(name)}`, fallback, annotation } : [];
    });
    const name = node.name === "FunctionDefinition" ? codeOf(node.getChild("VariableName")) : "";
    return { kind: "function", name, parameters, decorators, body, line: lineAt(node.from) };
  };
  const expression = (node: SyntaxNode | undefined): Expression => {
    const children = childrenOf(node);
    const [first, second] = children;
    switch (node?.name) {
      case "VariableName":
        return { kind: "name", name: codeOf(node) };
      case "String":
      case "FormatString":
      case "ContinuedString":
        return { kind: "text", parts: partsOf(node), line: lineAt(node.from) };
      case "Number":
      case "Boolean":
      case "None":
        return { kind: "constant", text: codeOf(node) };
      case "ArrayExpression":
      case "TupleExpression":
      case "SetExpression":
        return { kind: "list", items: inside(node).map(item) };
      case "DictionaryExpression":
        return {
          kind: "dict",
          entries: inside(node).map((nodes) => [
            nodes[0]?.name === "**" ? undefined : one(nodes),
            expression(nodes.at(-1)),
          ]),
        };
      case "ArrayComprehensionExpression":
      case "DictionaryComprehensionExpression":
      case "SetComprehensionExpression":
      case "ComprehensionExpression":
        return comprehension(children);
      case "NamedExpression":
        return { kind: "named", name: codeOf(first), value: expression(children.at(-1)) };
      case "MemberExpression":
        return second?.name === "Subscript"
          ? { kind: "index", of: expression(first), keys: inside(second).map(one) }
          : { kind: "attribute", of: expression(first), name: codeOf(children.at(-1)) };
      case "CallExpression":
        return {
          kind: "call",
          callee: expression(first),
          args: argumentsOf(second),
          line: lineAt(second?.from ?? node.from),
        };
      case "ConditionalExpression":
        return {
          kind: "choice",
          test: expression(children[2]),
          branches: [expression(first), expression(children.at(-1))],
        };
      case "LambdaExpression":
        return definition(node, [{ kind: "return", value: expression(children.at(-1)) }]);
      case "ParenthesizedExpression":
      case "AwaitExpression":
        return one(children);
      case "BinaryExpression":
        return {
          kind: "operation",
          operator: codeOf(second),
          operands: [expression(first), expression(children.at(-1))],
        };
      case "UnaryExpression":
        return { kind: "operation", operator: first?.name === "not" ? "not" : "", operands: [expression(second)] };
      case "YieldExpression":
        return { kind: "yield", value: many(children.filter(({ name }) => name !== "yield" && name !== "from")) };
      case "Slice":
        return {
          kind: "operation",
          operator: "slice",
          operands: children.filter(({ name }) => name !== ":").map(expression),
        };
      default:
        return children.length === 0
          ? NOTHING
          : { kind: "operation", operator: "", operands: children.map(expression) };
    }
  };

  const imports = (node: SyntaxNode): Statement[] => {
    const [, module, list = ""] =
      /^(?:from\s*(\S+)\s+)?import\b([\s\S]*)/.exec(codeOf(node).replace(/#.*|[()\\]/g, " ")) ?? [];
    return list.split(",").flatMap((item): Statement[] => {
      const [member = "", alias] = item.trim().split(/\s+as\s+/);
      if (member === "") return [];
      if (module) return [{ kind: "import", name: alias ?? member, module, member }];
      const top = member.split(".")[0] ?? member;
      return [{ kind: "import", name: alias ?? top, module: alias ? member : top }];
    });
  };
  const decorator = (node: SyntaxNode): Expression => {
    const names = node.getChildren("VariableName").map(codeOf);
    const start: Expression = { kind: "name", name: names[0] ?? "" };
    const callee = names
      .slice(1)
      .reduce((of: Expression, name): Expression => ({ kind: "attribute", of, name }), start);
    return { kind: "call", callee, args: argumentsOf(node.getChild("ArgList")), line: lineAt(node.from) };
  };
  const block = (node: SyntaxNode | null): Statement[] => childrenOf(node).flatMap((child) => statements(child));
  const statements = (node: SyntaxNode, decorators: Expression[] = []): Statement[] => {
    const children = childrenOf(node).filter(({ name }) => name !== "TypeDef");
    const head = children.filter(({ name }) => !/^(?:Body|async|for|with|return|yield|from)$/.test(name));
    const [bodies, name] = [node.getChildren("Body"), codeOf(node.getChild("VariableName"))];
    const assign = (targets: Expression[], value: Expression): Statement => ({ kind: "assign", targets, value });
    switch (node.name) {
      case "AssignStatement": {
        const sides = split(children, "AssignOp").map(many);
        return sides.length > 1 ? [assign(sides.slice(0, -1), sides.at(-1) ?? NOTHING)] : [];
      }
      case "UpdateStatement": {
        const operands = split(children, "UpdateOp").map(many);
        return [
          assign(operands.slice(0, 1), { kind: "operation", operator: codeOf(children[1]).slice(0, -1), operands }),
        ];
      }
      case "ExpressionStatement":
        return [assign([], many(children))];
      case "ReturnStatement":
        return [{ kind: "return", value: many(head) }];
      case "YieldStatement":
        return [assign([], { kind: "yield", value: many(head) })];
      case "DeleteStatement":
        return inside(node).map((nodes) => ({ kind: "delete", target: one(nodes) }));
      case "ImportStatement":
        return imports(node);
      case "DecoratedStatement":
        return children.slice(-1).flatMap((child) => statements(child, node.getChildren("Decorator").map(decorator)));
      case "FunctionDefinition":
        return [assign([{ kind: "name", name }], definition(node, bodies.flatMap(block), decorators))];
      case "ClassDefinition":
        return [
          {
            kind: "class",
            name,
            bases: argumentsOf(node.getChild("ArgList")).map(({ value }) => value),
            body: bodies.flatMap(block),
          },
        ];
      case "IfStatement": {
        const tests = children.filter((child) => /^[A-Z]/.test(child.name) && child.name !== "Body");
        const branches = [...bodies.map(block), ...(node.getChild("else") ? [] : [[]])];
        return [{ kind: "branches", tests: tests.map(expression), branches }];
      }
      case "MatchStatement": {
        const cases = node.getChild("MatchBody")?.getChildren("MatchClause") ?? [];
        const branches = cases.map((clause) => block(clause.getChild("Body")));
        return [assign([], one(children)), { kind: "branches", branches: [...branches, []] }];
      }
      case "TryStatement": {
        const after = (keyword: string): Statement[] =>
          bodies.filter((body) => body.prevSibling?.name === keyword).flatMap(block);
        const handlers = bodies.filter((body) => !/^(?:try|else|finally)$/.test(body.prevSibling?.name ?? ""));
        const branches = [after("else"), ...handlers.map(block)];
        return [...after("try"), { kind: "branches", branches }, ...after("finally")];
      }
      case "ForStatement": {
        const [target = [], over = []] = split(head, "in");
        return [{ kind: "loop", target: many(target), over: many(over), body: bodies.flatMap(block) }];
      }
      case "WithStatement": {
        // A list here is what `respelt` made of the items.
        const [list] = head.length === 1 && head[0]?.name === "ArrayExpression" ? head : [];
        const items = list
          ? inside(list)
              .flat()
              .map((one) => (one.name === "NamedExpression" ? split(childrenOf(one), "AssignOp") : [[one]]))
          : split(
              head.filter((child) => !/^[()]$/.test(child.name)),
              ",",
            ).map((nodes) => split(nodes, "as"));
        const entered = items.map(
          ([value = [], target]): Statement => ({ kind: "enter", value: one(value), target: target && one(target) }),
        );
        return [...entered, ...bodies.flatMap(block)];
      }
      default:
        if (/Statement|Body|Clause/.test(node.name)) return block(node);
        // The test of a `while`, or what an `assert` checks, may read or write too.
        return node.name.endsWith("Expression") ? [assign([], expression(node))] : [];
    }
  };

  return { statements: block(tree.topNode), fault: faultAt === undefined ? undefined : lineAt(faultAt) };
}
