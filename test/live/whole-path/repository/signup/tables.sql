create table customers (id int primary key, full_name text not null, email text not null, password_hash text not null);
create table orders (id int primary key, customer_id int not null, cents int not null);
alter table customers replica identity full;
