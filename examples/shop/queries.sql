select country, sum(amount) as revenue
from orders join customers using (customer_id)
group by country order by country;

select category, sum(quantity) as items, max(amount) as largest
from orders join products using (product_id)
group by category order by category;

select extract(month from order_date) as order_month, count(*) as order_count
from orders
where order_date >= date '2024-02-01'
group by 1 order by 1;

select product, count(distinct o.customer_id) as buyers
from orders o join products p on o.product_id = p.product_id
group by product order by product;

select city, cast(avg(amount) as decimal(10, 2)) as mean_amount
from orders o join customers c on o.customer_id = c.customer_id join products p on o.product_id = p.product_id
where segment = 'retail' and category <> 'garden'
group by city order by city;
