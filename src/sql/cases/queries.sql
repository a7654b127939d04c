-- case: a column is copied, computed or aggregated, and a filter decides the rows
-- dialect: snowflake
insert into payouts select id, amount * rate as net, sum(amount) as total from payments where settled group by 1, 2;
-- payouts.id    <- payments.id                                   identity
-- payouts.net   <- payments.amount, payments.rate                transformation
-- payouts.total <- payments.amount                               aggregation
-- payouts.*     <- payments.settled                              filter
-- payouts.*     <- payments.id, payments.amount, payments.rate   group

-- case: conditions and window keys are indirect onto their own column
select case when vip then fee else 0 end as due, lag(fee) over w as prior, sum(fee) filter (where late) as owed
from accounts window w as (partition by region order by day);
-- due   <- accounts.fee                    transformation
-- due   <- accounts.vip                    condition
-- prior <- accounts.fee                    transformation
-- prior <- accounts.region, accounts.day   window
-- owed  <- accounts.fee                    aggregation
-- owed  <- accounts.late                   condition

-- case: a hash or a count masks, unless the value also flows in bare
select md5(email) as token, count(email) as n, md5(email) || email as leaky, count(*) as total from users;
-- token <- users.email   transformation masking
-- n     <- users.email   aggregation masking
-- leaky <- users.email   transformation

-- case: a column that two unknown tables could hold is unconfirmed
select total from orders o join refunds r on o.id = r.order_id;
-- total <- orders.total, refunds.total    identity unconfirmed
-- *     <- orders.id, refunds.order_id    join
-- gap: ambiguous-column

-- case: one known schema settles it
-- schema: orders(id, Total)
select total, reason from orders join refunds on id = order_id;
-- Total  <- orders.Total                  identity
-- reason <- refunds.reason                identity
-- *      <- orders.id, refunds.order_id   join

-- case: a column that the schema lacks is a gap and an unconfirmed edge
-- schema: orders(id)
select id, added from orders;
-- id    <- orders.id      identity
-- added <- orders.added   identity unconfirmed
-- gap: unknown-column

-- case: names pass through stars over unknown tables
with both_shops as (select * from web union all select * from store) select sku from both_shops;
-- sku <- web.sku, store.sku   identity

-- case: a star that cannot be expanded keeps what it leaves out
-- dialect: bigquery
select * except (ssn) replace (lower(email) as email) from d.people;
-- *     <- d.people.*       identity except ssn email
-- email <- d.people.email   transformation
-- gap: unexpanded-star

-- case: a star's modifiers apply to a known schema
-- dialect: snowflake
-- schema: t(a, b, c)
select * exclude b rename c as d from t;
-- a <- t.a   identity
-- d <- t.c   identity

-- case: a CTE hides a table only after its own body
with orders as (select id from orders where paid) select id from orders;
-- id <- orders.id     identity
-- *  <- orders.paid   filter

-- case: a recursive CTE carries columns round until nothing changes
with recursive r(a, b, c) as (select x, y, z from t union all select b, c, a from r) select a from r;
-- a <- t.x, t.y, t.z   identity

-- case: a correlated subquery sees the outer table
select (select max(p.at) from pings p where p.host = h.name) as seen from hosts h
where exists (select * from alerts a where a.host = h.name);
-- seen <- pings.at                               aggregation
-- *    <- pings.host, hosts.name, alerts.host    filter

-- case: an alias is visible later in its list where the engine allows it
-- dialect: snowflake
select price * qty as gross, gross - tax as net, lower(name) as name, name as raw from sales;
-- gross <- sales.price, sales.qty              transformation
-- net   <- sales.price, sales.qty, sales.tax   transformation
-- name  <- sales.name                          transformation
-- raw   <- sales.name                          identity

-- case: and is a table's column where it does not
-- dialect: postgres
select price * qty as gross, gross + 1 as more from sales;
-- gross <- sales.price, sales.qty   transformation
-- more  <- sales.gross              transformation

-- case: two aliases may swap columns
-- dialect: duckdb
select a as b, b as a from t;
-- b <- t.a   identity
-- a <- t.b   identity

-- case: a USING column comes once, with the value of the side that is kept
-- schema: l(k, a)
-- schema: r(b, k)
select * from l left join r using (k);
-- k <- l.k        identity
-- k <- r.k        join
-- a <- l.a        identity
-- b <- r.b        identity
-- * <- l.k, r.k   join

-- case: a natural join of unknown tables says that its keys are unknown
select l.a from l natural join r;
-- a <- l.a   identity
-- gap: unexpanded-star

-- case: set operations pair columns by name when asked
-- dialect: duckdb
select a, b from t union all by name select c as b, d from u;
-- a <- t.a        identity
-- b <- t.b, u.c   identity
-- d <- u.d        identity

-- case: the right side of EXCEPT gives no values
select a from t except select b from u;
-- a <- t.a        identity
-- a <- u.b        filter
-- * <- t.a, u.b   filter

-- case: grouping by all, by rollup and sorting by an alias
-- dialect: duckdb
select a, sum(c) as s from (select a, max(x) as c from t group by rollup (a, b)) group by all order by s;
-- a <- t.a        identity
-- s <- t.x        aggregation
-- * <- t.a, t.b   group
-- * <- t.x        sort

-- case: a star with exceptions among the grouping keys stands for all
-- dialect: duckdb
-- schema: t(a, b, c)
select t.* except (b, c), b, max(c) as m from t group by t.* except (b, c), b;
-- a <- t.a        identity
-- b <- t.b        identity
-- m <- t.c        aggregation
-- * <- t.a, t.b   group

-- case: quoted names differ by case where the dialect says so
-- dialect: postgres
-- schema: t(Id, id)
select "Id" as one, ID as two from t;
-- one <- t.Id   identity
-- two <- t.id   identity

-- case: a pivot makes a column of each value
-- dialect: tsql
select * from (select shop, month, sold from sales) s pivot (sum(sold) for month in ([jan], [feb])) p;
-- shop <- sales.shop    identity
-- jan  <- sales.sold    aggregation
-- jan  <- sales.month   condition
-- feb  <- sales.sold    aggregation
-- feb  <- sales.month   condition
-- *    <- sales.shop    group

-- case: an unpivot folds columns into one
-- dialect: snowflake
select shop, sold from wide unpivot (sold for month in (jan, feb));
-- shop <- wide.shop            identity
-- sold <- wide.jan, wide.feb   transformation
-- *    <- wide.jan, wide.feb   filter

-- case: fields of an unnested array are nested columns
-- dialect: bigquery
select o.buyer.city, item.sku from `shop.sales.orders` o, o.items item;
-- city <- shop.sales.orders.buyer.city   identity
-- sku  <- shop.sales.orders.items.sku    transformation
-- *    <- shop.sales.orders.items        join

-- case: JSON paths pass through FLATTEN
-- dialect: snowflake
select f.value:name::string as name from events e, lateral flatten(input => e.body, path => 'cart.lines') f;
-- name <- events.body.cart.lines.name   transformation
-- *    <- events.body                   join

-- case: JSON operators and functions give paths
-- dialect: mysql
select doc->>'$.a.b[0]' as one, json_extract(doc, '$.c') as two from t;
-- one <- t.doc.a.b   transformation
-- two <- t.doc.c     transformation

-- case: a struct keeps its fields apart
-- dialect: spark
select s.y from (select named_struct('x', a, 'y', b) as s from t);
-- y <- t.b   identity

-- case: a lambda's parameter is no column
-- dialect: spark
select transform(prices, p -> p * rate) as local, tag from t lateral view explode(tags) x as tag;
-- local <- t.prices, t.rate   transformation
-- tag   <- t.tags             transformation
-- *     <- t.tags             join

-- case: date parts and type names are no columns
-- dialect: tsql
select dateadd(day, n, d) as later, total = convert(decimal(9, 2), amount) from t with (nolock);
-- later <- t.n, t.d   transformation
-- total <- t.amount   transformation

-- case: a column may be named like a date part
-- dialect: spark
select datediff(day, start) as age from t;
-- age <- t.day, t.start   transformation

-- case: declared columns of a JSON table function
-- dialect: tsql
select j.city from t cross apply openjson(t.doc) with (city varchar(40) '$.address.city') j;
-- city <- t.doc.address.city   transformation
-- *    <- t.doc                join

-- case: ClickHouse names expressions in WITH and uses aliases ahead
-- dialect: clickhouse
with price * qty as gross select net + 1 as shown, gross - tax as net from sales;
-- shown <- sales.price, sales.qty, sales.tax   transformation
-- net   <- sales.price, sales.qty, sales.tax   transformation

-- case: pipe steps
-- dialect: bigquery
from d.t |> where a > 1 |> extend a + b as c |> aggregate sum(c) as s group by k;
-- k <- d.t.k          identity
-- s <- d.t.a, d.t.b   aggregation
-- * <- d.t.a          filter
-- * <- d.t.k          group

-- case: placeholders do not stop a parse
select a, :x as b, ? as c, ${y} as d from t where e = '{{ ds }}' and f > {{ params.n }} and g = %(name)s;
-- a <- t.a             identity
-- * <- t.e, t.f, t.g   filter

-- case: files are tables
-- dialect: duckdb
select a from read_parquet('s3://lake/t/*.parquet');
-- a <- s3://lake/t/*.parquet.a   identity

-- case: what an unknown table function reads is a gap
-- dialect: postgres
select f.total from accounts a, lateral balance_of(a.id) f;
-- total <- accounts.id   transformation
-- *     <- accounts.id   join
-- gap: dynamic-sql

-- case: EXISTS reads no value, and its conditions decide its column
select exists (select * from refunds r where r.order_id = o.id) as refunded from orders o;
-- refunded <- refunds.order_id, orders.id   condition

-- case: a bare key of GROUP BY or HAVING is the selected column of that name
-- dialect: mysql
select h.id from hives h, scales s group by id having id > 1
-- id <- hives.id   identity
-- * <- hives.id   group
-- * <- hives.id   filter

-- case: a table's name is its row where a function takes rows, and an alias always is
-- dialect: postgres
select to_jsonb(hives) as whole, s::text as line from hives, scales s
-- whole <- hives.*   transformation
-- line <- scales.*   transformation
-- gap: unexpanded-star

-- case: a table's name is a column to a function of values, and either to an unknown one
-- dialect: postgres
select lower(site) as low, score(site) as score from site
-- low <- site.site   transformation
-- score <- site.*, site.site   transformation unconfirmed
-- gap: unexpanded-star

-- case: a quoted pattern picks columns
-- dialect: hive
-- schema: hives(kg, kg_net, keeper, phone)
insert into yield select `(keeper|phone)?+.+` from hives;
insert into nets select h.`.*_net` from hives h
-- yield.kg <- hives.kg   identity
-- yield.kg_net <- hives.kg_net   identity
-- nets.kg_net <- hives.kg_net   identity

-- case: STACK in a select list deals its values out in turn
-- dialect: spark
select stack(2, 'a', spring, 'b', autumn) as (season, kg) from hives
-- kg <- hives.spring, hives.autumn   transformation
-- * <- hives.spring, hives.autumn   join

-- case: ClickHouse's view function is its query
-- dialect: clickhouse
select net from view(select kg as net from hives)
-- net <- hives.kg   identity
