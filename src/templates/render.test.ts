import { describe, expect, it } from "vitest";
import { renderTemplate, type TemplateOptions } from "./index.ts";

const texts = (template: string, options?: TemplateOptions) =>
  renderTemplate(template, options).variants.map(({ sql }) => sql.replace(/\s+/g, " ").trim());

describe("what is known renders as in Jinja", () => {
  it.each([
    ["{% for c in ['a', 'b'] %}{{ c }}{{ ',' if not loop.last }}{% endfor %}", "a,b"],
    ["{% for k, v in {'a': 1, 'b': 2}.items() if v > 1 %}{{ k }}{% else %}none{% endfor %}", "b"],
    ["{% for x in [] %}a{% else %}none{% endfor %}", "none"],
    [
      "{% for x in range(9) %}{% if x == 1 %}{% continue %}{% elif x == 3 %}{% break %}{% endif %}{{ x }}{% endfor %}",
      "02",
    ],
    ["{% set n = 1 %}{% for x in [1] %}{% set n = 2 %}{% endfor %}{{ n }}", "1"],
    ["{% set ns = namespace(n=1) %}{% for x in [1, 2] %}{% set ns.n = ns.n + x %}{% endfor %}{{ ns.n }}", "4"],
    ["{% macro m(a, b='y') %}{{ a }}{{ b }}{{ kwargs.c }}{% endmacro %}{{ m('x') }} {{ m(b=1, a=2, c=3) }}", "xy 213"],
    ["{% macro m() %}({{ caller(1) }}){% endmacro %}{% call(n) m() %}{{ n }}{% endcall %}", "(1)"],
    ["{% set a | upper %} x {% endset %}{{ a | trim }}{% filter lower %}Y{% endfilter %}", "Xy"],
    ["a  {%- if true -%}  b  {%- endif -%} {#- note -#} c", "abc"],
    [
      `{% macro source(a, b='-') %}{{ a }}{{ b }}{% endmacro %}{{ source('a') }} {{source("a", 'b')}} {{ source('a') | upper }}`,
      "a- ab A-",
    ],
    ["{% raw %}{{ x }}{% endraw %}", "{{ x }}"],
    ["{{ {'a': {'b': '}}'}}.a.b }}", "}}"],
    [String.raw`{{ '\w\'' }}`, String.raw`\w'`],
    [
      "{% set l = [1] %}{% do l.extend([3, 2]) %}{{ l | sort | join('-') }} {{ l[::-1] }} {{ l[-1] }}",
      "1-2-3 [2, 3, 1] 2",
    ],
    ["{{ ('a', 'b') }} {{ none }} {{ true }}", "('a', 'b') None True"],
    [
      "{{ 'a.b.c'.rsplit('.', 1)[0].upper() }} {{ '{}_{n}'.format(1, n=2) }} {{ '%s-%02d' % ('a', 3) }}",
      "A.B 1_2 a-03",
    ],
    ["{{ [{'n': 'a', 't': 1}, {'n': 'b', 't': 2}] | selectattr('t', '>=', 2) | map(attribute='n') | list }}", "['b']"],
    ["{{ 6 is divisibleby 3 }} {{ 1 is not in([1]) }} {{ {}.a is not defined }} {{ 1e3 }}", "True False True 1000"],
  ])("%s", (template, expected) => expect(texts(template)).toEqual([expected]));

  it("includes and imports the templates that it is given, and names one that it lacks", () => {
    const includes = { "m.sql": "{% macro m() %}a{% endmacro %}", "t.sql": "from {{ t }}" };
    const template = "{% from 'm.sql' import m %}select {{ m() }} {% include 't.sql' %}\n{% include 'gone.sql' %}";
    expect(texts(template, { includes, variables: { t: "x" } })).toEqual(["select a from x"]);
    expect(renderTemplate(template, { includes }).problems).toEqual([{ kind: "include", name: "gone.sql", line: 2 }]);
  });

  it("maps each line back to the template", () => {
    const template =
      "{% set cs = ['a', 'b'] -%}\nselect\n{%- for c in cs %}\n  {{ c }},\n{%- endfor %}\n{{ 'x\ny' }}\nfrom t";
    expect(renderTemplate(template).variants).toEqual([
      { sql: "select\n  a,\n  b,\nx\ny\nfrom t", lines: [2, 4, 4, 6, 6, 8] },
    ]);
  });
});

describe("what is not known", () => {
  it("takes each side of a condition, without multiplying out", () => {
    const template = [..."abcdefghij"].map((name) => `{% if ${name} %}1{% else %}0{% endif %}`).join("");
    expect(texts(template)).toEqual(["1111111111", "0000000000"]);
  });

  it("reaches every nested side, and gives one condition one outcome", () => {
    expect(texts("{% if a %}{% if b %}1{% else %}2{% endif %}{% elif c %}3{% else %}4{% endif %}").sort()).toEqual([
      ..."1234",
    ]);
    expect(texts("{% if e == 1 %}({% endif %}x{% if not e != 1 %}){% endif %}")).toEqual(["(x)", "x"]);
  });

  it("leaves a value as a placeholder", () => {
    expect(texts("{% set t = params.table ~ '_x' %}select a from {{ t }} where d = '{{ ds | ds_nodash }}'")).toEqual([
      "select a from {{ params.table }}_x where d = '{{ ds }}'",
    ]);
  });

  it.each([
    ["select {{ p.f('a', 'day', '%Y', g(['b.c'])) }} as x from t", "select p_f(a, g(b.c)) as x from t"],
    ["with x as ({{ f('a') }}) select 1", "with x as (select * from f()) select 1"],
    ["select a from {{ f('a') }} t", "select a from f() t"],
    ["{{ f() }} -- it's\nselect a from t {{ f(2) }}", "-- it's select a from t"],
  ])("stands in for a macro by where it is: %s", (template, expected) => {
    expect(texts(template)).toEqual([expected]);
    expect(renderTemplate(template).problems[0]?.kind).toBe("macro");
  });

  it("goes once through a loop, and says so", () => {
    const { variants, problems } = renderTemplate("select\n{% for c in cs %}sum(a) as {{ c }}_a{% endfor %}");
    expect(variants[0]?.sql).toBe("select\nsum(a) as {{ cs }}_a");
    expect(problems).toEqual([{ kind: "loop", name: "cs", line: 2 }]);
  });
});

describe("bad templates", () => {
  it.each([
    ["\n{% if a %}", '"if" has no "endif"'],
    ["\n{{ a b 'hunter2' }}", "an expression is not valid Jinja"],
    ["\n{{ a", "a {{ is never closed"],
    ["{% macro a() %}{{ a() }}{% endmacro %}\n{{ a() }}", "a calls itself without end"],
    ["\n{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}", "it takes too many steps"],
    ["\n{{ 'x' * 99999999999 }}", "it builds a text or a list that is too long"],
    ["{% set l = [] %}{% do l.append(l) %}\n{{ l }}", "it is nested too deeply, or builds too much"],
  ])("fail with the line and the cause: %s", (template, name) => {
    expect(renderTemplate(template)).toMatchObject({ variants: [], problems: [{ kind: "failure", name, line: 2 }] });
  });

  it("reach nothing of JavaScript's", () => {
    const template = "[{{ ''.constructor }}{{ [].__proto__ }}{{ range.call }}{{ v['constructor'] }}{{ v.toString }}]";
    expect(texts(template, { variables: { v: {} } })).toEqual(["[]"]);
  });
});
