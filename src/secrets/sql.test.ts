import { expect, test } from "vitest";
import { redactSql } from "./sql.ts";

test.for([
  "create user etl with password 'hush'",
  "create user etl identified by hush default tablespace users",
  'alter user etl identified by "hush"',
  "create user etl identified with mysql_native_password by 'hush'",
  "create login etl with password = N'hush'",
  "exec sp_addlinkedsrvlogin @rmtuser = 'u', @rmtpassword = 'hush'",
  "copy t from 's3://b/p' credentials 'aws_access_key_id=a;aws_secret_access_key=hush'",
  "copy t from 's3://b/y' access_key_id 'hush' secret_access_key 'hush' session_token 'hush'",
  "create stage st url='s3://b/q' credentials=(aws_key_id='hush' aws_secret_key='hush')",
  "create table t (a int) with ('connector' = 'jdbc', 'password' = 'hush')",
  "create user mapping for me server s options (user 'u', password 'hush')",
  "select * from dblink('host=h user=u password=hush', 'select id from t') as t(id int)",
  "select pgp_sym_encrypt(email, 'hush'), aes_decrypt(x, 'hush') from u",
  "select * from mysql('db:3306', 'shop', 'orders', 'reader', 'hush')",
  "select * from s3('https://b/k.csv', 'AKIAhushhushhushhush', 'hushhushhushhushhush', 'CSV')",
  "select 1 from users where password = 'hush' or email = 'hush@example.com'",
  "insert into people (name, born) values ('hush', date 'hush'), (lower('hush'), 77777)",
  "copy people (name) from stdin;\nhush\n\\.\n",
  "-- create user etl password 'hush';\nselect 1",
  "exec('create login etl with password = ''hush'' ')",
  "create function f() returns void as $$ begin alter role etl password 'hush'; end $$",
  "select '{{ env_var('X') }}', {{ env_var('DB_PASSWORD', 'hush') }}",
  "-- password for the loader: hush42\nselect 1",
  "/* the api key is hush!x */ select 1",
  "\\connect postgresql://u:hush@h/db\nselect 1",
  "\\c host=h password=hush\nselect 1",
  ":connect srv -U sa -P hush\nselect 1",
  "connect scott/hush@orcl\nselect 1 from dual",
  "select * from dblink($$postgres://u:hush@h/db$$, 'select 1') as t(a int)",
  "copy t from program 'curl -u bob:hush https://example.com/p.csv'",
  "exec xp_cmdshell 'bcp db..t out t.txt -U sa -P hush'",
  "set fs.s3a.secret.key = 'hush'",
])("nothing secret is left of %s", (sql) => {
  const redacted = redactSql(sql);
  expect(redacted).not.toMatch(/hush|77777/);
  expect(redacted.split("\n")).toHaveLength(sql.split("\n").length);
  expect(redactSql(redacted)).toBe(redacted);
});

test.for([
  "select amount * 1.19 from orders where status = 'paid' and token = 'USDC' and kind in ('password', 'email')",
  'update users set password = p.hash, token = "Token" from p where users.secret = p.secret',
  "select hmac(x, k, 'sha256'), a as \"password\" from 'abfss://box@account.dfs.core.windows.net/x'",
  "exec('select * from t@db.example.com where a.token = b.token')",
  "{% set token = 'USDC' %} select {{ d.values() | join(', ') }} from {{ source('secrets', 'keys') }}",
  "-- password: hashed before it is stored\nselect a from t start with a = 1\nconnect by a/2 = prior a",
  "insert into t select a from u on duplicate key update a = values(a)",
  "create table t (password text, secret varchar(10) comment 'What they know')",
  "select case when x then 'it''s' else '' end -- don't\nfrom t",
])("the logic stays in %s", (sql) => {
  expect(redactSql(sql)).toBe(sql);
});

test("rows of VALUES go, and their shape, lines and subqueries stay", () => {
  const rows = (last) =>
    `insert into t values\n(1, 'a'),\n(2, 'b'),\n(3, '${last}'),\n(4, (select 'x' from u));\nselect 5`;
  expect(redactSql(rows("c"))).toMatch(
    /^insert into t values\n\(0, '\*\*\*\w{3}'\)\n\n,\n\(0, \(select 'x' from u\)\);\nselect 5$/,
  );
  expect(redactSql(rows("d"))).not.toBe(redactSql(rows("c")));
});

test("a quote that is escaped in an E string does not turn the rest of a script inside out", () => {
  const redacted = redactSql(String.raw`insert into l values (E'Ava\'e'); insert into l values ('C:\', 'private');`);
  expect(redacted).toMatch(/^insert into l values \(E'\*\*\*\w{3}'\); insert into l values \('\*\*\*\w{3}', ''\);$/);
});
