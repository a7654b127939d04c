{{ config(materialized='table') }}

with spent as (
    select customer_id, sum(cents) / 100 as total from {{ source('raw', 'orders') }} group by 1
)

select c.id, c.name, c.email_address as email, c.name || ' <' || c.email_address || '>' as recipient, spent.total
from {{ ref('stg_contacts') }} as c
join spent on spent.customer_id = c.id
