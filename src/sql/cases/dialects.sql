-- case: OPENQUERY reads a linked server's table
-- dialect: tsql
insert into t (a) select kg from openquery(farm, 'select net as kg from db.dbo.hives')
-- t.a <- farm.db.dbo.hives.net   identity

-- case: system versioning that is switched on later
-- dialect: tsql
alter table dbo.t set (system_versioning = on (history_table = dbo.t_old))
-- dbo.t_old.* <- dbo.t.*   identity

-- case: a write to a view lands in its table, under that table's names
-- dialect: postgres
create view v (weight) as select kg from hives;
insert into v (weight) select net from scales;
-- v.weight <- hives.kg   identity
-- v.weight <- scales.net   identity
-- hives.kg <- scales.net   identity

-- case: a child is added to its parent later
-- dialect: postgres
alter table north inherit hives;
-- hives.* <- north.*   identity

-- case: dblink reads another database, and its password is not kept
-- dialect: postgres
insert into t (a) select kg from dblink('dbname=farm password=x', 'select net from public.hives') as r(kg int);
-- t.a <- public.hives.net   identity

-- case: an invisible column takes no value by position, and no star lists it
-- dialect: mysql
create table t (a int, b int invisible, c int);
insert into t select x, y from s;
create table u as select * from t;
-- t.a <- s.x   identity
-- t.c <- s.y   identity
-- u.a <- t.a   identity
-- u.c <- t.c   identity

-- case: a semantic view's metrics are built on its facts
-- dialect: snowflake
create semantic view v tables (o as orders primary key (id), l as lines with synonyms ('x')) relationships (l (order_id) references o)
facts (private l.net as l.price * l.qty) dimensions (o.day as o.day comment = 'd') metrics (l.total as sum(l.net), ratio as l.total / 2);
-- v.net <- lines.price   transformation
-- v.net <- lines.qty   transformation
-- v.day <- orders.day   identity
-- v.total <- lines.price   aggregation
-- v.total <- lines.qty   aggregation
-- v.ratio <- lines.price   aggregation
-- v.ratio <- lines.qty   aggregation
-- v.* <- lines.order_id   join
-- v.* <- orders.id   join

-- case: SEMANTIC_VIEW with an alias and a condition
-- dialect: snowflake
create table t as select * from semantic_view(v metrics l.total as sum dimensions o.day where o.region = 'x');
-- t.sum <- v.total   identity
-- t.day <- v.day   identity
-- t.* <- v.region   filter
-- t.* <- v.day   group

-- case: a metric view with joins, a filter and a measure of measures
-- dialect: databricks
create view m with metrics language yaml as $$
source: select id, kg, site from hives
filter: kg > 0
joins:
  - name: s
    source: sites
    on: source.site = s.id
    joins:
      - name: r
        source: regions
        on: s.region = r.id
dimensions:
  - name: region
    expr: s.r.name
measures:
  - name: total
    expr: sum(kg)
  - name: half
    expr: measure(total) / 2
$$
-- m.region <- regions.name   identity
-- m.total <- hives.kg   aggregation
-- m.half <- hives.kg   aggregation
-- m.* <- hives.site   join
-- m.* <- sites.id   join
-- m.* <- sites.region   join
-- m.* <- regions.id   join
-- m.* <- hives.kg   filter
-- needs: its literals

-- case: a Delta table keeps its partition column in place
-- dialect: databricks
create table t (day string, who string) partitioned by (day);
insert into t select a, b from stream(s) watermark ts delay of interval 1 minute x;
-- t.day <- s.a   identity
-- t.who <- s.b   identity

-- case: partition columns of a table that is made from a query move last
-- dialect: hive
create table t partitioned by (day) as select day, who from s;
insert into t select a, b from u;
-- t.day <- s.day   identity
-- t.who <- s.who   identity
-- t.who <- u.a   identity
-- t.day <- u.b   identity

-- case: a pivot's columns are named after numbers and dates
-- dialect: bigquery
create table t as select minus_1, _1_point_5 from s pivot (sum(kg) for n in (-1, 1.5));
-- t.minus_1 <- s.kg   aggregation
-- t.minus_1 <- s.n   condition
-- t._1_point_5 <- s.kg   aggregation
-- t._1_point_5 <- s.n   condition
-- t.* <- s.*   group except kg n

-- case: IN names a CTE, an array column or a table
-- dialect: clickhouse
-- schema: s(a, tags)
with c as (select x from u) insert into t (a) select a from s where a in c and a in tags and a global not in banned;
-- t.a <- s.a   identity
-- t.* <- s.a   filter
-- t.* <- u.x   filter
-- t.* <- s.tags   filter
-- t.* <- banned.*   filter

-- case: an alias inside an expression is seen before and after it
-- dialect: clickhouse
insert into t (a, b) select net + 1, (kg - tare as net) * 2 from s;
-- t.a <- s.kg   transformation
-- t.a <- s.tare   transformation
-- t.b <- s.kg   transformation
-- t.b <- s.tare   transformation

-- case: a dictionary that is filled by a query
-- dialect: clickhouse
create dictionary d (id UInt32, label String) primary key id source(clickhouse(query 'select i, l from rows')) layout(flat()) lifetime(0);
-- d.id <- rows.i   identity
-- d.label <- rows.l   identity

-- case: SUMMARIZE gives each column's least value, and DESCRIBE none
-- dialect: duckdb
create table t as select min, column_name from (summarize select kg from hives);
create table u as select column_name from (describe hives);
-- t.min <- hives.kg   aggregation

-- case: a query that a catalog's own engine runs
-- dialect: trino
create table t as select kg from table(pg.system.query(query => 'select net as kg from farm.hives'));
-- t.kg <- pg.farm.hives.net   identity

-- case: short verbs, options, locks and attributes
-- dialect: teradata
create multiset table t, no fallback, no before journal (a integer not null, b date format 'YYYY-MM-DD') primary index (a);
replace view v as locking row for access sel a (title 'A'), b (date, format 'YY') as d, date as today from t sample 10;
ins into t sel x mod 2, y from s;
create table c as t with data;
del from t all;
-- v.a <- t.a   transformation
-- v.d <- t.b   transformation
-- t.a <- s.x   transformation
-- t.b <- s.y   identity
-- c.a <- t.a   identity
-- c.b <- t.b   identity

-- case: registers, durations, aliases and temporary tables
-- dialect: db2
declare global temporary table session.w (d date, n varchar(9)) on commit preserve rows;
insert into session.w select taken + days_left days, a concat b from hives where taken < current date - 1 month with ur;
create alias mine for t;
insert into mine (d, n) select d, n from session.w;
create table m as (select kg from hives) data initially deferred refresh deferred;
-- mine.* <- t.*   identity
-- mine.d <- hives.taken   transformation
-- mine.d <- hives.days_left   transformation
-- mine.n <- hives.a   transformation
-- mine.n <- hives.b   transformation
-- mine.* <- hives.taken   filter
-- t.d <- hives.taken   transformation
-- t.d <- hives.days_left   transformation
-- t.n <- hives.a   transformation
-- t.n <- hives.b   transformation
-- t.* <- hives.taken   filter
-- m.kg <- hives.kg   identity
-- gap: unexpanded-star

-- case: projections, loads and exports
-- dialect: vertica
create projection p (kg encoding rle) as select net from hives order by net segmented by hash(net) all nodes;
copy t (a) from local '/in/a.csv' delimiter ',';
export to parquet (directory = 's3://b/out') as select kg from hives;
create table u as select kg from hives unsegmented all nodes;
-- p.kg <- hives.net   identity
-- p.* <- hives.net   sort
-- t.a <- /in/a.csv.a   identity
-- s3://b/out.kg <- hives.kg   identity
-- u.kg <- hives.kg   identity

-- case: keys, buckets, labels and asynchronous views
-- dialect: starrocks
create table t duplicate key (a) distributed by hash(a) buckets 4 properties ("replication_num" = "1") as select a from s;
create materialized view m distributed by hash(a) refresh async every (interval 1 hour) as select x.a from t x join [broadcast] u on x.a = u.a;
submit task as insert into w with label l1 (b) select a from t;
-- t.a <- s.a   identity
-- m.a <- t.a   identity
-- m.* <- t.a   join
-- m.* <- u.a   join
-- w.b <- t.a   identity

-- case: a load job is not followed
-- dialect: starrocks
create routine load db.job on t columns (a) from kafka ("kafka_topic" = "x");
-- gap: parse

-- case: sources, sinks and mutual recursion
-- dialect: materialize
create source s in cluster c from kafka connection k (topic 'hives') format json;
create materialized view m in cluster c as with mutually recursive a (n int) as (select n from b), b (n int) as (select kg from s union select n from a) select n from a;
create sink out from m into kafka connection k (topic 'sums') key (n) format json envelope upsert;
-- m.n <- s.kg   identity
-- m.* <- s.kg   group
-- out.n <- m.n   identity

-- case: a sink into a table, and one to another system
-- dialect: risingwave
create source s (a int, ts timestamp, b int as a + 1) include key as k with (connector = 'kafka', topic = 'x') format plain encode json;
create sink one into t (x) as select a from hop(s, ts, interval '1' minute, interval '2' minute) emit on window close;
create sink two from t with (connector = 'jdbc');
-- s.b <- s.a   transformation
-- t.x <- s.a   identity
-- two.* <- t.*   identity
-- gap: unsupported
-- gap: unexpanded-star

-- case: dropping a schema ends what is in it, and renaming one is a gap
-- dialect: snowflake
drop schema shop.old;
alter schema a swap with b;
-- changes: drop-schema shop.old
-- gap: parse

-- case: a schema that is dropped and made again is no change
-- dialect: postgres
drop schema if exists s cascade; create schema s; drop schema empty;
-- changes: none

-- case: a statement's verb is no table
-- dialect: duckdb
select * from (show tables);
-- gap: parse

-- case: an object of an unknown kind gives a gap
-- dialect: postgres
create subscription s connection 'x' publication p;
-- gap: parse

-- case: a star over a choice of rows pairs their columns
-- dialect: bigquery
-- schema: fresh(id, n)
-- schema: past(id, n)
create table t as select if(f.id is not null, f, p).* from fresh f cross join past p
-- t.id <- fresh.id, past.id   identity
-- t.n <- fresh.n, past.n   identity
-- t.id <- fresh.id   condition
-- t.n <- fresh.id   condition

-- case: a time slice comes from the keys of its window
-- dialect: vertica
create table t as select slice from ticks timeseries slice as '5 seconds' over (order by ts)
-- t.slice <- ticks.ts   transformation

-- case: hidden period columns take no value by position
-- dialect: tsql
create table h (a int, f datetime2 generated always as row start hidden, t datetime2 generated always as row end hidden, b int)
insert into h select p, q from s
-- h.a <- s.p   identity
-- h.b <- s.q   identity

-- case: LEVEL is no column under CONNECT BY
-- dialect: snowflake
create table t as select queen, level as depth from hives connect by parent = prior queen;
create table u as select level from tanks;
-- t.queen <- hives.queen   identity
-- t.* <- hives.parent, hives.queen   filter
-- u.level <- tanks.level   identity

-- case: a measure is no key of GROUP BY ALL
-- dialect: databricks
create table t as select site, measure(total_kg) as kg from honey group by all;
-- t.site <- honey.site   identity
-- t.kg <- honey.total_kg   aggregation
-- t.* <- honey.site   group

-- case: SQL*Plus goes on after a dash at a line's end
-- dialect: oracle
insert into t (a, b) select kg-
, gross -
 tare from hives;
-- t.a <- hives.kg   identity
-- t.b <- hives.gross, hives.tare   transformation

-- case: rows that go to an error log are a gap
-- dialect: oracle
-- gap: parse
insert into t (a) select kg from hives log errors into t_errors reject limit unlimited;
-- t.a <- hives.kg   identity

-- case: NAMED gives an alias
-- dialect: teradata
replace view t as sel kg (named weight) from hives;
-- t.weight <- hives.kg   transformation

-- case: a table's changes have its columns
-- dialect: bigquery
create table d.t as select kg, _change_type from appends(table d.hives, null, null);
-- d.t.kg <- d.hives.kg   identity

-- case: RESAMPLE is no alias, and its time decides the rows
-- dialect: snowflake
create table t as select kg from hives resample (using taken increment by interval '1 day');
-- t.kg <- hives.kg   identity
-- t.* <- hives.taken   sort

-- case: RESAMPLE adds columns that come of the time
-- dialect: snowflake
create table t as select h.kg, bucket_start, made from hives h
resample (using taken increment by interval '1 day' partition by yard metadata_columns bucket_start(), is_generated() as made);
-- t.kg <- hives.kg   identity
-- t.bucket_start <- hives.taken   transformation
-- t.made <- hives.taken   transformation
-- t.* <- hives.taken   sort
-- t.* <- hives.yard   group

-- case: the format and the zone of a cast may be columns
-- dialect: bigquery
create table d.t as select cast(taken as string format pattern at time zone zone) as shown from d.hives;
-- d.t.shown <- d.hives.taken, d.hives.pattern, d.hives.zone   transformation

-- case: the key of a map is a value
-- dialect: duckdb
create table t as select map {yard: kg} as weights, {yard: kg} as one from hives;
-- t.weights <- hives.yard, hives.kg   transformation
-- t.one <- hives.kg   transformation
-- t.one.yard <- hives.kg   identity

-- case: SEARCH and CYCLE add columns that hold the values they name
-- dialect: postgres
create table t as with recursive line (id, tag) as (
  select id, tag from queens union all select q.id, q.tag from queens q, line where q.mother = line.id
) search depth first by tag set place cycle id set looped using trail
select place, looped, trail from line;
-- t.place <- queens.tag   transformation
-- t.looped <- queens.id   transformation
-- t.trail <- queens.id   transformation
-- t.* <- queens.id, queens.mother   filter

-- case: a full-text index shows the table that holds its content
-- dialect: sqlite
-- schema: notes(body)
create virtual table found using fts5(body, content='notes');
-- tables: notes -> found
-- found.body <- notes.body   identity

-- case: the columns of a change feed end where its next clause starts
-- dialect: databricks
create flow f as auto cdc into hives from stream(feed) keys (id) columns kg, id stored as scd type 2
-- hives.kg <- feed.kg   identity
-- hives.id <- feed.id   identity
-- hives.* <- feed.id   filter

-- case: a time window's bounds come from its time
-- dialect: spark
select window.start as day, sum(kg) as kg from hives group by window(taken, '1 day')
-- day <- hives.taken   transformation
-- kg <- hives.kg   aggregation
-- * <- hives.taken   group

-- case: a WITH after an INSERT's columns may start with a subquery
-- dialect: clickhouse
insert into shares (part) with (select sum(kg) from yields) as total select kg / total from hives
-- shares.part <- hives.kg   transformation
-- shares.part <- yields.kg   aggregation

-- case: the recurring table of a CTE is that CTE
-- dialect: duckdb
with recursive r(id) using key (id) as (select id from hives union all select id from recurring.r) select id from r
-- id <- hives.id   identity

-- case: a row's fields take the names after its star, and a file's path is no column
-- dialect: trino
select r.* as (net, gross), "$path" as file from (select row(kg, tare) as r, "$path" from hives)
-- net <- hives.kg   identity
-- gross <- hives.tare   identity

-- case: a compound assignment reads the column of the table that it changes
-- dialect: tsql
update hives set kg += s.gain from hives, scales s
-- hives.kg <- hives.kg, scales.gain   transformation

-- case: a statement that runs beside others, and a spread array
-- dialect: snowflake
begin async (insert into yield (kg) select coalesce(** weights) from hives); await all; end
-- yield.kg <- hives.weights   transformation

-- case: the operators of trigrams
-- dialect: postgres
select keeper <% 'Ann' as near, yard <<% keeper or yard %> 'a' as far from hives where kg <%s
-- near <- hives.keeper   transformation
-- far <- hives.yard, hives.keeper   transformation
-- * <- hives.kg   filter
