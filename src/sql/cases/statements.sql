-- case: an insert fills the target's columns by position
-- schema: t(x, y)
insert into t select b, a from s;
-- t.x <- s.b   identity
-- t.y <- s.a   identity

-- case: a star of unknown order into listed columns is unconfirmed
insert into t (x, y) select * from s;
-- t.* <- s.*   identity unconfirmed
-- gap: unexpanded-star

-- case: fixed partitions take no value and dynamic ones the last
-- dialect: hive
-- schema: t(a, day, hour)
insert overwrite table t partition (day = '1', hour) select x, y from s;
-- t.a    <- s.x   identity
-- t.hour <- s.y   identity

-- case: an upsert reads the proposed row
-- dialect: postgres
insert into t (k, n) select id, qty from s on conflict (k) do update set total = t.total + excluded.n;
-- t.k     <- s.id             identity
-- t.n     <- s.qty            identity
-- t.total <- t.total, s.qty   transformation

-- case: a multi-table insert has a flow for each target
-- dialect: oracle
insert first when n > 9 then into big (v) values (a) else into small (v) values (b) select a, b, n from s;
-- big.v   <- s.a   identity
-- big.*   <- s.n   filter
-- small.v <- s.b   identity
-- small.* <- s.n   filter

-- case: Hive puts the FROM of several inserts first
-- dialect: hive
from s insert overwrite table a select x where y > 1 insert into b select z;
-- a.x <- s.x   identity
-- a.* <- s.y   filter
-- b.z <- s.z   identity

-- case: an update finds its target by its alias in FROM
-- dialect: tsql
update o set o.total += l.amount from dbo.orders o join dbo.lines l on l.order_id = o.id;
-- dbo.orders.total <- dbo.orders.total, dbo.lines.amount   transformation
-- dbo.orders.*     <- dbo.lines.order_id, dbo.orders.id    join
-- tables: dbo.lines -> dbo.orders

-- case: several columns are set from one subquery
-- dialect: postgres
update t set (a, b) = (select x, y from s where s.k = t.k);
-- t.a <- s.x        identity
-- t.b <- s.y        identity
-- t.* <- s.k, t.k   filter

-- case: a delete's other tables decide the rows
-- dialect: postgres
delete from t using banned b where b.id = t.user_id;
-- t.* <- banned.id, t.user_id   filter
-- tables: banned -> t

-- case: a deleting CTE hands its rows on
-- dialect: postgres
with gone as (delete from live where old returning id) insert into archive (id) select id from gone;
-- live.*     <- live.old   filter
-- archive.id <- live.id    identity
-- archive.*  <- live.old   filter

-- case: a merge's insert sees only the source
merge into t using s on t.k = s.k
when matched and s.gone then delete
when matched then update set v = s.v * 2
when not matched then insert (k, w) values (k, v);
-- t.v <- s.v        transformation
-- t.k <- s.k        identity
-- t.w <- s.v        identity
-- t.* <- t.k, s.k   join
-- t.* <- s.gone     filter

-- case: a merge's stars go by name
-- dialect: databricks
-- schema: t(k, v)
-- schema: s(v, k)
merge into t using s on t.k = s.k when matched then update set * when not matched then insert *;
-- t.k <- s.k        identity
-- t.v <- s.v        identity
-- t.* <- t.k, s.k   join

-- case: SELECT INTO makes a table
-- dialect: tsql
select a into dbo.copy from s;
-- dbo.copy.a <- s.a   identity
-- defines: dbo.copy(a)

-- case: DDL is the schema of later statements
-- dialect: bigquery
create table d.t (id int64 not null, who struct<name string, age int64>);
alter table d.t add column note string, drop column id;
create view d.v as select * from d.t;
-- d.v.who  <- d.t.who    identity
-- d.v.note <- d.t.note   identity
-- defines: d.t(who, who.name, who.age, note)
-- defines: d.v(who, who.name, who.age, note)

-- case: a clone copies rows and LIKE only names
-- dialect: snowflake
-- schema: s(a)
create table c clone s;
create table l like s;
-- c.a <- s.a   identity
-- defines: c(a) from s
-- defines: l(a) from s

-- case: stages, pipes, streams and tasks
-- dialect: snowflake
create stage landing url = 's3://drop/orders/' credentials = (aws_key_id = 'k' aws_secret_key = 's');
create pipe p as copy into raw from @landing/today;
create stream fresh on table raw;
create task k schedule = '1 minute' as insert into clean select id from fresh;
-- landing.* <- s3://drop/orders/.*   identity
-- raw.*     <- landing.*             identity
-- fresh.*   <- raw.*                 identity
-- clean.id  <- fresh.id              identity
-- gap: unexpanded-star

-- case: UNLOAD's query is read inside its string
-- dialect: redshift
unload ('select a from t where b = ''x''') to 's3://key:secret@out/t_' iam_role 'arn';
-- s3://out/t_.a <- t.a   identity
-- s3://out/t_.* <- t.b   filter

-- case: an external table stands over its files
-- dialect: hive
create external table t (a int) partitioned by (day string) stored as parquet location 's3://lake/t';
-- t.a   <- s3://lake/t.a     identity
-- t.day <- s3://lake/t.day   identity

-- case: a temporary Flink table over a connector lasts
-- dialect: flink
create temporary table clicks (url string, at timestamp(3), watermark for at as at - interval '5' second)
with ('connector' = 'kafka', 'topic' = 'clicks');
insert into hits select window_start, count(url) as n
from table(tumble(table clicks, descriptor(at), interval '1' minute)) group by window_start;
-- hits.window_start <- clicks.at    transformation
-- hits.n            <- clicks.url   aggregation masking
-- hits.*            <- clicks.at    group
-- defines: clicks(url, at)

-- case: ksqlDB reads struct fields with an arrow
-- dialect: ksql
create table by_zip as select address->zip as zip, windowstart as since from orders
window tumbling (size 1 hour) group by address->zip emit changes;
-- by_zip.zip <- orders.address.zip   identity
-- by_zip.*   <- orders.address.zip   group

-- case: drops and renames of outside tables are changes
drop table if exists a; alter table s.b rename to c;
-- changes: drop a
-- changes: rename s.b s.c

-- case: typed partition columns do not rename a query's columns
-- dialect: redshift
create table t partitioned by (day date) as select a, dateadd(msec, 5, b) as day from s;
-- t.a   <- s.a   identity
-- t.day <- s.b   transformation

-- case: a distributed table shows the rows of its local one, and an S3 table those of its files
-- dialect: clickhouse
create table db.everywhere (a Int32) engine = Distributed(main, db, local, rand());
create table db.files (a Int32) engine = S3('https://bucket.example/x.csv', 'CSV');
-- db.everywhere.a <- db.local.a   identity
-- db.files.a <- https://bucket.example/x.csv.a   identity

-- case: a table that another system fills says so
-- dialect: clickhouse
create table queue (a Int32) engine = Kafka('broker:9092', 'events', 'group', 'JSONEachRow');
-- gap: unsupported

-- case: a foreign table says that its server is not followed
-- dialect: postgres
create foreign table remote (a int) server other options (table_name 'x');
-- gap: unsupported

-- case: a table after IN decides rows
-- dialect: sqlite
-- schema: wanted(key)
insert into t (a) select a from s where id in wanted;
-- t.a <- s.a                identity
-- t.* <- s.id, wanted.key   filter

-- case: a column's new formula replaces its old one, and a new type may be filled from another column
-- dialect: postgres
create table hives (kg int, tare int, label text, code text, net int generated always as (kg + 0) stored);
alter table hives alter column net set expression as (tare * 2), alter code type int using label::int, alter kg type bigint using kg::bigint
-- hives.net <- hives.tare   transformation
-- hives.code <- hives.label   transformation

-- case: a restated column has its formula
-- dialect: mysql
alter table hives modify net int as (kg - 1) stored not null, change old gross int as (tare + 1), alter kg drop default
-- hives.net <- hives.kg   transformation
-- hives.gross <- hives.tare   transformation

-- case: ClickHouse changes and removes formulas
-- dialect: clickhouse
alter table hives modify column net UInt8 materialized kg - 1, modify column gross remove alias
-- hives.net <- hives.kg   transformation

-- case: MySQL's upsert reads a column that it does not insert from the table
-- dialect: mysql
insert into hives (id) values (1) on duplicate key update total = visits + 1
-- hives.total <- hives.visits   transformation

-- case: a foreign key's table may be named like a clause
-- dialect: postgres
create table likes (note int references comment (id), who int constraint hidden references identity (id), n int);
select;
insert into likes select a, b, c from t
-- likes.note <- t.a   identity
-- likes.who <- t.b   identity
-- likes.n <- t.c   identity

-- case: sp_rename takes its arguments by name, and three parts with no type are a column
-- dialect: tsql
create table dbo.jars (a int, b int)
exec sp_rename 'dbo.jars.a', 'kg'
exec sp_rename @newname = 'lb', @objtype = 'COLUMN', @objname = 'dbo.jars.b'
insert dbo.jars select x, y from t
-- dbo.jars.kg <- t.x   identity
-- dbo.jars.lb <- t.y   identity
-- changes: none

-- case: a view's renamed column is written through to the same column
-- dialect: postgres
create view v as select a as x, b from t;
alter view v rename column x to z;
alter view v rename column b to y;
insert into v (z, y) select p, q from u
-- v.z <- t.a, u.p   identity
-- v.y <- t.b, u.q   identity
-- t.a <- u.p   identity
-- t.b <- u.q   identity

-- case: rows that go to a program are a gap
-- dialect: postgres
copy (select a from t) to program 'gzip > a.gz'
-- a <- t.a   identity
-- gap: unsupported

-- case: a MERGE table shows the rows of its parts
-- dialect: mysql
create table total (a int) engine = merge union = (t, u) insert_method = last
-- total.a <- t.a, u.a   identity

-- case: a FEDERATED table is filled elsewhere
-- dialect: mysql
create table far (a int) engine = federated connection = 'server/t'
-- gap: unsupported

-- case: a query that ends before an ON was not read to its end
-- dialect: teradata
create view v as sel begin(e) as s from t expand on p as e by interval '1' day
-- gap: parse

-- case: a column in a pivot's default is a gap
-- dialect: snowflake
-- schema: t(v, m, d)
select x from t pivot (sum(v) for m in ('a' as x) default on null (d))
-- x <- t.v   aggregation
-- x <- t.m   condition
-- * <- t.d   group
-- gap: parse

-- case: an ASOF join may have USING after its condition
-- dialect: snowflake
select u.b from t asof join u match_condition (t.ts >= u.ts) using (k)
-- b <- u.b   identity
-- * <- t.ts, u.ts, t.k, u.k   join

-- case: an update for a portion of time
-- dialect: db2
update t for portion of business_time from '2020-01-01' to '2021-01-01' set a = b
-- t.a <- t.b   identity

-- case: an INSERT passes over Flink's virtual metadata
-- dialect: flink
create table o (a int, m timestamp(3) metadata from 'timestamp' virtual, b int);
insert into o select x, y from t
-- o.a <- t.x   identity
-- o.b <- t.y   identity

-- case: FIRST and AFTER place a column
-- dialect: mysql
create table o (a int, b int, e int);
alter table o add c decimal(4, 1) first, add column d int after a, modify e int after c;
insert into o select p, q, r, s, u from t
-- defines: o(c, e, a, d, b)
-- o.c <- t.p   identity
-- o.e <- t.q   identity
-- o.a <- t.r   identity
-- o.d <- t.s   identity
-- o.b <- t.u   identity

-- case: each column of a list has its own place
-- dialect: databricks
create table o (a int, b int);
alter table o add columns (c decimal(4, 1) after a, d int, e int first);
alter table o alter column b first
-- defines: o(b, e, a, c, d)

-- case: another dialect's kind of object is a column's name
-- dialect: postgres
create table o (a int, tag int);
alter table o drop tag, add storage int, add key text, add primary key (a), add first int
-- defines: o(a, storage, key, first)

-- case: an INSERT passes over columns that became unused or invisible
-- dialect: oracle
create table o (a number, b number, c number, d number);
alter table o set unused (b);
alter table o modify (c invisible);
insert into o select x, y from t
-- o.a <- t.x   identity
-- o.d <- t.y   identity

-- case: the columns of LIKE stand where it does
-- dialect: postgres
-- schema: t(a)
create table o (y int, like t, z int)
-- defines: o(y, a, z) from t

-- case: BigQuery's system variables qualify later names
-- dialect: bigquery
set @@dataset_project_id = 'p';
set @@dataset_id = 'd';
create table o as select a from t
-- p.d.o.a <- p.d.t.a   identity
