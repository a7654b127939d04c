-- case: variables that one IF sets go together
-- dialect: tsql
declare @from sysname, @to sysname
if @mode = 1 begin set @from = 'a' set @to = 'b' end else begin set @from = 'c' set @to = 'd' end
exec ('insert into ' + quotename(@to) + ' (x) select x from ' + @from)
-- b.x <- a.x   identity
-- d.x <- c.x   identity
-- needs: its literals

-- case: a value that is written into a statement's text keeps its lineage
-- dialect: tsql
declare @top int, @s nvarchar(max)
select @top = max(kg) from hives
set @s = N'insert into peaks (kg) values (' + cast(@top as varchar) + ')'
exec sp_executesql @s
-- peaks.kg <- hives.kg   aggregation
-- needs: its literals

-- case: a table's name that only a caller knows is a gap at the definition, and is followed at the call
-- dialect: tsql
create procedure copy @t sysname as exec ('insert into archive (a) select a from ' + @t)
GO
exec copy 'orders'
-- archive.a <- ${?1}.a   identity
-- archive.a <- orders.a   identity
-- gap: dynamic-sql
-- needs: its literals

-- case: an OUTPUT parameter and a returned value carry lineage back
-- dialect: tsql
create procedure heaviest @kg int output as begin declare @n int select @kg = max(kg), @n = max(id) from hives return @n end
GO
declare @a int, @b int
exec @b = heaviest @kg = @a output
insert into t (a, b) values (@a, @b)
-- t.a <- hives.kg   aggregation
-- t.b <- hives.id   aggregation

-- case: sp_executesql takes values in and gives them out
-- dialect: tsql
declare @n int
exec sp_executesql N'select @o = max(kg) from hives', N'@o int output', @o = @n output
insert into t (a) values (@n)
-- t.a <- hives.kg   aggregation

-- case: table functions, inline and with a table variable
-- dialect: tsql
create function dbo.heavy(@least int) returns table as return select id, kg from hives where kg > @least
GO
create function dbo.names() returns @r table (n varchar(9)) as begin insert @r select name from keepers return end
GO
insert into t (a, b) select h.kg, n.n from limits l cross apply dbo.heavy(l.low) h cross join dbo.names() n
-- id <- hives.id   identity
-- kg <- hives.kg   identity
-- * <- hives.kg   filter
-- t.a <- hives.kg   identity
-- t.b <- keepers.name   identity
-- t.* <- hives.kg   filter
-- t.* <- limits.low   filter

-- case: a table that is passed as a parameter
-- dialect: tsql
create procedure keep @rows dbo.kgs readonly as insert into t (a) select kg from @rows
GO
declare @mine dbo.kgs
insert into @mine (kg) select weight from scales
exec keep @mine
-- t.a <- scales.weight   identity

-- case: a recursive procedure is followed until its arguments repeat
-- dialect: tsql
create procedure turn @a int, @b int as begin insert into t (x) values (@a) exec turn @b, @a end
GO
declare @p int, @q int
select @p = p, @q = q from s
exec turn @p, @q
-- t.x <- s.p   identity
-- t.x <- s.q   identity

-- case: WITH RESULT SETS names a procedure's columns
-- dialect: tsql
create procedure listed as select kg from hives
GO
exec listed with result sets ((weight int))
-- kg <- hives.kg   identity
-- weight <- hives.kg   identity

-- case: EXECUTE format with USING
-- dialect: postgres
create procedure p() language plpgsql as $$ declare src text := 'hives'; v int; begin
select max(low) into v from limits;
execute format('insert into %I.t (a, b) select kg, $1 from %I where site = %L', 'mart', src, now()) using v; end $$;
-- mart.t.a <- hives.kg   identity
-- mart.t.b <- limits.low   aggregation
-- mart.t.* <- hives.site   filter
-- needs: its literals

-- case: a trigger's function reads NEW, and may change it
-- dialect: postgres
create function note() returns trigger language plpgsql as $$ begin new.key := lower(new.email); insert into audit (who) values (new.email); return new; end $$;
create trigger noted before insert on people for each row execute function note();
-- people.key <- people.email   transformation
-- audit.who <- people.email   identity

-- case: functions that return rows
-- dialect: postgres
create function heavy(least int) returns table (id int, weight int) language sql as $$ select h.id, h.kg from hives h where h.kg > least $$;
create function one(out total int) language plpgsql as $$ begin select sum(n) into total from counts; end $$;
insert into t (a, b) select weight, total from heavy(3), one();
-- id <- hives.id   identity
-- kg <- hives.kg   identity
-- * <- hives.kg   filter
-- t.a <- hives.kg   identity
-- t.b <- counts.n   aggregation
-- t.* <- hives.kg   filter

-- case: an OUT parameter and a prepared statement
-- dialect: mysql
create procedure top(out kg int) begin select max(net) into kg from hives; end;
call top(@w);
set @s = concat('insert into ', 't', ' (a) values (?)');
prepare q from @s; execute q using @w;
-- t.a <- hives.net   aggregation
-- needs: its literals

-- case: a package's members call each other
-- dialect: oracle
create package body pk as
procedure put(v number) is begin insert into t (a) values (v); end;
procedure run is n number; begin select max(kg) into n from hives; put(n); execute immediate 'insert into u (a) values (:1)' using n; end;
end pk;
/
-- t.a <- hives.kg   aggregation
-- u.a <- hives.kg   aggregation

-- case: a procedure returns a table, and takes a table's name
-- dialect: snowflake
create procedure rows_of(t varchar) returns table () language sql as $$ declare r resultset default (select kg from identifier(:t)); begin return table(r); end $$;
create table out as select kg from table(rows_of('hives'));
-- out.kg <- hives.kg   identity
-- gap: dynamic-sql
-- needs: its literals

-- case: a name that is not known is a gap
-- dialect: snowflake
insert into t (a) select a from identifier($unset);
-- t.a <- ${?1}.a   identity
-- gap: dynamic-sql

-- case: a function's body is one expression
-- dialect: snowflake
create function price(i int) returns int as $$ select max(p.cents) from prices p where p.id = i $$;
insert into t (a) select price(id) from s;
-- t.a <- prices.cents   aggregation
-- t.a <- prices.id   condition
-- t.a <- s.id   condition

-- case: IDENTIFIER of a session variable
-- dialect: databricks
declare variable tbl string default 'hives';
insert into t (a) select identifier('k' || 'g') from identifier('farm.' || tbl);
-- t.a <- farm.hives.kg   identity
-- needs: its literals

-- case: EXECUTE IMMEDIATE with FORMAT and a named parameter
-- dialect: bigquery
declare src string default 'd.hives';
execute immediate format("""insert into d.t (a) select kg from `%s` where day = @d""", src) using current_date() as d;
-- d.t.a <- d.hives.kg   identity
-- d.t.* <- d.hives.day   filter
-- needs: its literals

-- case: a table function and a temporary function
-- dialect: bigquery
create temp function twice(x int64) as (x * 2);
create table function d.heavy(least int64) as (select kg from d.hives where kg > least);
create table d.t as select twice(kg) as a from d.heavy(3);
-- kg <- d.hives.kg   identity
-- * <- d.hives.kg   filter
-- d.t.a <- d.hives.kg   transformation
-- d.t.* <- d.hives.kg   filter

-- case: a macro is run with EXEC
-- dialect: teradata
create macro fill (n integer) as (insert into t (a) select kg + :n from hives;);
exec fill(3);
-- t.a <- hives.kg   transformation

-- case: the fields of a parameter are no unknown columns
-- dialect: bigquery
create function d.keys(pairs any type) as (array(select key from unnest(pairs)));
create table t as select d.keys(labels) as k from s;
-- t.k <- s.labels   transformation

-- case: a function's rows have the names of the composite type that it returns
-- dialect: postgres
create type harvest as (site text, kg numeric);
create function harvests() returns setof harvest language sql as $$ select apiary, gross - tare from hives $$;
insert into t (a, b) select kg, site from harvests();
-- apiary <- hives.apiary   identity
-- _col_1 <- hives.gross, hives.tare   transformation
-- t.a <- hives.gross, hives.tare   transformation
-- t.b <- hives.apiary   identity

-- case: a function's rows have the names of the table whose type it returns, and of the fields that it sets
-- dialect: postgres
-- schema: harvest(site, kg)
create function harvests() returns setof harvest language plpgsql as $$
declare r harvest;
begin
  for r in select apiary, 0 from hives loop
    r.kg := (select gross from scales);
    return next r;
  end loop;
end $$;
insert into t (a, b) select kg, site from harvests();
-- t.a <- scales.gross   identity
-- t.b <- hives.apiary   identity

-- case: a trigger's transition table is no table of its function
-- dialect: postgres
create function note() returns trigger language plpgsql as $$ begin insert into t (a) select kg from fresh; return null; end $$;
create trigger noted after insert on hives referencing new table as fresh for each statement execute function note();
-- t.a <- hives.kg   identity

-- case: a trigger's function knows its table's name and its argument
-- dialect: postgres
-- needs: strings
-- gap: dynamic-sql
create function note() returns trigger language plpgsql as $$
begin
  execute format('insert into %I.%I (a, op) values ($1, $2)', tg_argv[0], tg_table_name || '_log') using new.kg, tg_op;
  return new;
end $$;
create trigger noted after insert on hives for each row execute function note('audit');
-- audit.hives_log.a <- hives.kg   identity

-- case: a loop over a list of names runs for each
-- dialect: postgres
-- needs: strings
do $$ declare n text; begin
  foreach n in array array['north', 'south'] loop execute format('insert into t (a) select kg from %I', n); end loop;
end $$;
-- t.a <- north.kg, south.kg   identity

-- case: the items of a collection have the lineage of the query that filled it
-- dialect: oracle
declare type list is table of hives%rowtype; v list; type numbers is table of number; n numbers;
begin
  select apiary, kg bulk collect into v from hives;
  select tare bulk collect into n from scales;
  forall i in 1 .. v.count insert into t (a, b, c) values (v(i).kg, upper(v(i).apiary), n(i) + 1);
  v.delete;
end;
-- t.a <- hives.kg   identity
-- t.b <- hives.apiary   transformation
-- t.c <- scales.tare   transformation

-- case: a record is inserted whole
-- dialect: oracle
-- schema: t(a, b, c)
-- schema: u(a, b)
declare r t%rowtype; type list is table of u%rowtype; v list;
begin
  select kg, apiary into r.b, r.a from hives;
  insert into t values r;
  select gross, tare bulk collect into v from scales;
  v(1).b := r.b;
  forall i in 1 .. v.count insert into u values v(i);
end;
-- t.a <- hives.apiary   identity
-- t.b <- hives.kg   identity
-- u.a <- scales.gross   identity
-- u.b <- scales.tare, hives.kg   identity

-- case: every section of a compound trigger is read
-- dialect: oracle
create trigger noted for insert on hives compound trigger
  total number;
  after each row is begin total := :new.kg; end after each row;
  after statement is site varchar2(9); begin insert into t (a) values (total); end after statement;
end noted;
/
insert into u (a) select tare from scales;
-- t.a <- hives.kg   identity
-- u.a <- scales.tare   identity
-- routines: noted

-- case: both branches of conditional compilation are read, and a package's own constant is no table
-- dialect: oracle
create package body yard as
  procedure fill is begin
    $if $$metric $then
      insert into t (a, b) select kg, yard.unit from hives;
    $elsif dbms_db_version.ver_le_11 $then
      $error 'too old' $end
    $else
      insert into t (a, b) select pounds, $$plsql_unit from hives;
    $end
  end;
end;
-- t.a <- hives.kg, hives.pounds   identity

-- case: a dump's views and triggers stand in comments that MySQL runs
-- dialect: mysql
/*M!999999\- enable the sandbox mode */
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!50503 SET NAMES utf8mb4 */;
CREATE DATABASE /*!32312 IF NOT EXISTS*/ `farm` /*!40100 DEFAULT CHARACTER SET utf8mb4 */;
/*!40000 ALTER TABLE `hives` DISABLE KEYS */;
/*!50001 CREATE VIEW `heavy` AS SELECT 1 AS `kg`*/;
DELIMITER ;;
/*!50003 CREATE*/ /*!50017 DEFINER=`root`@`%`*/ /*!50003 TRIGGER `noted` AFTER INSERT ON `hives` FOR EACH ROW BEGIN
  /* one row each */ INSERT INTO t (a) VALUES (NEW.kg);
END */;;
DELIMITER ;
/*!50001 DROP VIEW IF EXISTS `heavy`*/;
/*!50001 CREATE ALGORITHM=UNDEFINED */
/*!50013 DEFINER=`root`@`%` SQL SECURITY DEFINER */
/*!50001 VIEW `heavy` AS select `hives`.`kg` AS `kg` from `hives` */;
-- t.a <- hives.kg   identity
-- heavy.kg <- hives.kg   identity

-- case: a macro's parameter that names a table is a gap
-- dialect: duckdb
-- gap: dynamic-sql
create macro weights(n) as table select 1 as one from query_table(n);

-- case: a conversation is no block, and what it carries is a gap
-- dialect: tsql
-- gap: parse
create procedure post as
begin
  begin dialog conversation @h from service a to service 'b';
  send on conversation @h (@body);
  end conversation @h;
  insert t (a) select h.kg from (select kg from hives) h (readpast);
end
-- t.a <- hives.kg   identity

-- case: a routine does not see its caller's variables, but sees its package's
-- dialect: oracle
create package body yard as
  shared number;
  procedure fill is begin insert into t (a, b) select kg, shared from hives; end;
  procedure run is kg number; begin select gross, tare into kg, shared from scales; fill; end;
end;
-- t.a <- hives.kg   identity
-- t.b <- scales.tare   identity

-- case: a variable that a query sets in passing keeps the value's lineage
-- dialect: mysql
insert into u (a) select @most := kg from hives;
insert into t (a) values (@most);
-- u.a <- hives.kg   identity
-- t.a <- hives.kg   identity

-- case: an UPDATE sets variables too
-- dialect: tsql
update hives set @last = kg;
update scales set @net = net = gross - tare;
insert t (a, b) values (@last, @net);
-- scales.net <- scales.gross, scales.tare   transformation
-- t.a <- hives.kg   identity
-- t.b <- scales.gross, scales.tare   transformation

-- case: a record updates a whole row
-- dialect: oracle
-- schema: t(a, b)
declare r t%rowtype; begin select kg, tare into r from hives; update t set row = r; end;
-- t.a <- hives.kg   identity
-- t.b <- hives.tare   identity

-- case: a pipelined function gives the rows that it pipes
-- dialect: oracle
create function weights return numbers pipelined is
begin for r in (select kg from hives) loop pipe row (r.kg); end loop; return; end;
/
insert into t (a) select column_value from table(weights());
-- t.a <- hives.kg   identity

-- case: a query is an argument of EXECUTE IMMEDIATE
-- dialect: bigquery
execute immediate 'insert d.t (a) select @most' using (select max(kg) from d.hives) as most;
-- d.t.a <- d.hives.kg   aggregation

-- case: VALUES spreads a trigger's row
-- dialect: postgres
-- schema: hives(site, kg)
-- schema: t(op, a, b)
create function note() returns trigger language plpgsql as $$ begin insert into t values (tg_op, new.*); return new; end $$;
create trigger noted after insert on hives for each row execute function note();
-- t.a <- hives.site   identity
-- t.b <- hives.kg   identity

-- case: a record of unknown columns is a star
-- dialect: postgres
-- gap: unexpanded-star
do $$ declare r record; begin select * into r from hives; insert into t select r.*; end $$;
-- t.* <- hives.*   identity

-- case: a function that is called twice alike still reads its table the third time
-- dialect: postgres
create function tare() returns int language sql as $$ select max(kg) from scales $$;
create procedure weigh() language plpgsql as $$ begin
  insert into a (kg) values (tare()); insert into b (kg) values (tare()); insert into c (kg) values (tare());
end $$;
create function net() returns int language plpgsql as $$ declare x int; y int; z int; begin
  x := tare(); y := tare(); z := tare(); return z;
end $$;
insert into d (kg) values (net())
-- max <- scales.kg   aggregation
-- a.kg <- scales.kg   aggregation
-- b.kg <- scales.kg   aggregation
-- c.kg <- scales.kg   aggregation
-- d.kg <- scales.kg   aggregation

-- case: each field of a returned record has its own lineage
-- dialect: postgres
create function best(out kg int, out site text) language plpgsql as $$ begin select h.kg, h.apiary into kg, site from hives h; end $$;
do $$ declare r record; begin r := best(); insert into peaks (kg) values (r.kg); end $$
-- peaks.kg <- hives.kg   transformation

-- case: what PL/pgSQL tells its code is no column, however the trigger's type is spelt
-- dialect: postgres
create function audit() returns pg_catalog."trigger" language plpgsql as $$ begin
  insert into log (op, name, cause, seen, id, kg) select tg_op, tg_table_name, sqlerrm, found, new.id, kg from hives;
end $$;
insert into finds (found) select found from hives
-- log.kg <- hives.kg   identity
-- finds.found <- hives.found   identity

-- case: a PL/pgSQL value may have a FROM clause
-- dialect: postgres
do $$ declare n int; begin n := max(kg) from hives; insert into peaks (kg) values (n); end $$
-- peaks.kg <- hives.kg   aggregation

-- case: in Snowflake's statements a variable has a colon, and a bare name is a column
-- dialect: snowflake
declare kg int; c cursor for select site from apiaries;
begin
  select max(tare) into :kg from scales;
  for r in c do insert into yield (kg, tare, site, cause) select kg, :kg, :r.site, sqlerrm from hives; end for;
end
-- yield.kg <- hives.kg   identity
-- yield.tare <- scales.tare   aggregation
-- yield.site <- apiaries.site   identity

-- case: in MySQL a variable hides a column of its name
-- dialect: mysql
-- schema: hives(kg, tare)
create procedure weigh() begin
  declare tare int;
  select max(kg) into tare from scales;
  insert into yield (tare, own) select tare, hives.tare from hives;
end
-- yield.tare <- scales.kg   aggregation
-- yield.own <- hives.tare   identity

-- case: in a MySQL trigger's upsert, NEW is still the trigger's row
-- dialect: mysql
create trigger keep after insert on hives for each row
insert into latest (id, kg) values (new.id, 0) on duplicate key update kg = new.kg
-- latest.id <- hives.id   identity
-- latest.kg <- hives.kg   identity

-- case: a cursor's attribute is no column
-- dialect: oracle
begin insert into log (n, who, kg) select sql%rowcount, ora_login_user, kg from hives; end;
-- log.kg <- hives.kg   identity

-- case: a returned ROW fills each column of the function's type
-- dialect: postgres
-- schema: pair(kg, site)
create function paired(a int, b text) returns pair language plpgsql as $$ begin return row(a, b)::pair; end $$;
insert into sites (name) select p.site from hives h, paired(h.kg, h.apiary) p;
insert into names (name) select (paired(kg, apiary)).site from hives
-- sites.name <- hives.apiary   identity
-- names.name <- hives.apiary   transformation

-- case: the selector of a CASE statement decides the rows that its arms write
-- dialect: postgres
create procedure file_hives() language plpgsql as $$
declare season text;
begin
  select name into season from seasons;
  case season when 'winter' then insert into wrapped (id) select id from hives; else null; end case;
end $$;
-- wrapped.id <- hives.id   identity
-- wrapped.* <- seasons.name   filter

-- case: a cursor's arguments reach its query
-- dialect: oracle
declare cursor c(p number, q number) is select a + q as a from t where k = p; v number;
begin
  for s in (select y, z from u) loop
    for r in c(q => s.y, p => s.z) loop insert into o (x) values (r.a); end loop;
    open c(1, s.z); fetch c into v; insert into p (x) values (v);
  end loop;
end;
-- o.x <- t.a, u.y   transformation
-- o.* <- t.k, u.z   filter
-- p.x <- t.a, u.y, u.z   transformation
-- p.* <- t.k, u.z   filter

-- case: binds come back from a text, by RETURNING INTO and by USING OUT
-- dialect: oracle
declare v number; w number;
begin
  execute immediate 'delete from p where k = :k returning b into :r' using 1 returning into v;
  execute immediate 'begin select max(c) into :most from t; end;' using out w;
  insert into o (x, y) values (v, w);
end;
-- o.x <- p.b   identity
-- o.y <- t.c   aggregation
-- o.* <- p.k   filter
-- p.* <- p.k   filter

-- case: getvariable reads what SET VARIABLE gave
-- dialect: duckdb
set variable most = (select max(a) from t);
create table o as select getvariable('most') as x
-- o.x <- t.a   aggregation

-- case: a loop runs over the rows that a write returns, and a counter comes from its bounds
-- dialect: postgres
do $$ declare r record; n int; begin
  for r in update p set a = c returning b loop insert into o (x) values (r.b); end loop;
  select a into n from t;
  for i in reverse n..(select min(z) from u) by 2 loop insert into o (y) values (i); end loop;
end $$
-- p.a <- p.c   identity
-- o.x <- p.b   identity
-- o.y <- t.a   transformation
-- o.y <- u.z   aggregation

-- case: a setting carries the value that set_config gave it
-- dialect: postgres
do $$ begin
  perform set_config('app.most', (select max(a) from t), false);
  insert into o (x) values (current_setting('app.most'));
end $$
-- o.x <- t.a   aggregation

-- case: a trigger's function returns a record in place of NEW
-- dialect: postgres
-- schema: t(a, b)
create function f() returns trigger language plpgsql as $$ declare r t; begin r := new; r.a := new.b; return r; end $$;
create trigger g before insert on t for each row execute function f()
-- t.a <- t.b   identity

-- case: XQuery reads columns and variables
-- dialect: tsql
declare @doc xml = '<r/>', @v int = (select a from t)
set @doc.modify('insert attribute a {sql:variable("@v")} into /r[1]')
insert o (x, y) select @doc, d.query('<a>{sql:column("u.b")}</a>') from u
-- o.x <- t.a   transformation
-- o.y <- u.d, u.b   transformation

-- case: a declared record takes values by position, and DBMS_LOB fills its first argument
-- dialect: oracle
declare type pair is record (a number, b number); v pair; c clob;
begin
  select x, y into v from t;
  dbms_lob.append(c, v.a);
  insert into o (p, q) values (v.b, c);
end;
-- o.p <- t.y   identity
-- o.q <- t.x   transformation

-- case: a bind that stands twice keeps both its arguments
-- dialect: oracle
declare v number;
begin
  select a into v from t;
  execute immediate 'insert into o (x) values (:n + :n)' using v, 1;
end;
-- o.x <- t.a   transformation

-- case: USING fills the question marks of a cursor
-- dialect: snowflake
declare c cursor for select a + ? as a from t; v int; w int;
begin
  select z into :w from u;
  open c using (w);
  fetch c into v;
  insert into o (x) values (:v);
end
-- o.x <- t.a, u.z   transformation

-- case: a bind does not hide the column of its name
-- dialect: oracle
declare v number;
begin
  select z into v from u;
  execute immediate 'insert into o (x) select a from t where a > :a' using v;
end;
-- o.x <- t.a   identity
-- o.* <- t.a, u.z   filter

-- case: a named argument of a text does not hide the column of its name
-- dialect: bigquery
execute immediate 'insert into o (x) select a from t where a > @a' using 1 as a
-- o.x <- t.a   identity
-- o.* <- t.a   filter

-- case: a counter over a collection carries none of its values
-- dialect: oracle
declare v rows_type;
begin
  select a, b bulk collect into v from t;
  for i in 1..v.count loop insert into o (n, x) values (i, v(i).a); end loop;
end;
-- o.x <- t.a   identity
