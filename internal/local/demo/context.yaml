tables:
  - name: shop.orders
    description: One row per order, from 2024 to 2025. total_amount is the sum of its lines, after discounts, in US dollars.
    key: order_id
    joins: {customer_id: shop.customers.customer_id}
    owner: Commerce
    freshness: Ends on 2025-12-31
  - name: shop.order_items
    description: One row per product in an order.
    key: item_id
    joins: {order_id: shop.orders.order_id, product_id: shop.products.product_id}
    owner: Commerce
    columns:
      unit_price: The price before discount.
      discount: A fraction, so 0.10 is 10% off.
  - name: shop.customers
    description: One row per shop customer. They are not linked to analytics.signups.
    key: customer_id
    owner: Commerce
  - name: shop.products
    description: The catalogue. No cost is recorded, so margin cannot be computed.
    key: product_id
    joins: {supplier_id: shop.suppliers.supplier_id}
    owner: Merchandising
  - name: shop.suppliers
    description: Who supplies each product. reliability_score runs from 0 to 1.
    key: supplier_id
    owner: Merchandising
  - name: shop.shipments
    description: One row per shipped order.
    owner: Logistics
  - name: shop.returns
    description: One row per returned order line, identified by order_id and product_id.
    key: return_id
    joins: {order_id: shop.orders.order_id, product_id: shop.products.product_id}
    owner: Logistics
  - name: shop.reviews
    description: Product reviews, rated from 1 to 5.
    owner: Merchandising
  - name: analytics.signups
    description: One row per account that signed up for the subscription product, employees and test accounts included.
    key: signup_id
    owner: Growth
    freshness: Up to today, which is incomplete
    columns:
      is_internal: An employee's account.
  - name: analytics.subscriptions
    description: At most one row per signup, started within an hour of it.
    key: subscription_id
    joins: {signup_id: analytics.signups.signup_id}
    owner: Growth
    freshness: Up to today, which is incomplete

metrics:
  - name: revenue
    label: Revenue (USD)
    description: Also called sales. Refunds are not deducted.
    table: shop.order_items
    measure: sum(quantity * unit_price * (1 - discount))
    time: orders.order_date
    where: orders.status = 'Completed'
  - name: completed_orders
    table: shop.orders
    measure: count(*)
    time: order_date
    where: status = 'Completed'
  - name: average_order_value
    label: Average order value (USD)
    formula: revenue / completed_orders
  - name: revenue_growth
    description: The change in revenue since a month before, as a fraction.
    formula: revenue / ago(revenue, 1, month) - 1
    grain: month
  - name: active_customers
    description: Customers with a completed order.
    table: shop.orders
    measure: count(DISTINCT customer_id)
    time: order_date
    where: status = 'Completed'
  - name: lines_sold
    table: shop.order_items
    measure: count(*)
    time: orders.order_date
    where: orders.status = 'Completed'
  - name: lines_returned
    description: Dated by the order, not by the return.
    table: shop.returns
    measure: count(*)
    time: orders.order_date
  - name: return_rate
    formula: coalesce(lines_returned, 0) / lines_sold
  - name: eligible_signups
    description: Without internal and test accounts, and without today, which is incomplete.
    table: analytics.signups
    measure: count(*)
    time: signed_up_at
    where: [NOT is_internal, NOT is_test, signed_up_at < current_date]
  - name: paid_conversions
    description: Eligible signups that pay.
    table: analytics.subscriptions
    measure: count(*)
    time: signups.signed_up_at
    where:
      - plan = 'paid'
      - NOT signups.is_internal AND NOT signups.is_test
      - signups.signed_up_at < current_date
  - name: paid_conversion_rate
    formula: coalesce(paid_conversions, 0) / eligible_signups

documents:
  - title: Product releases
    text: A new checkout for mobile signups was released on {{last Monday}}. Desktop and tablet kept the old one.
  - title: Load tests of signup and paid conversion
    text: Automated tests have created extra paid subscriptions since {{last Monday}}. Their signups have is_test set.

query_history:
  - description: Top 5 products by total revenue
    sql: |
      SELECT p.name AS product, round(sum(i.quantity * i.unit_price * (1 - i.discount)), 2) AS revenue
      FROM shop.order_items i
      JOIN shop.orders o USING (order_id)
      JOIN shop.products p USING (product_id)
      WHERE o.status = 'Completed'
      GROUP BY p.name
      ORDER BY revenue DESC
      LIMIT 5
    chart: {kind: bar, x: product, y: revenue, y_label: Revenue (USD)}
  - description: Monthly sales trend for 2024 — line chart
    sql: |
      SELECT date_trunc('month', order_date)::date AS month, sum(total_amount) AS revenue
      FROM shop.orders
      WHERE status = 'Completed' AND order_date >= '2024-01-01' AND order_date < '2025-01-01'
      GROUP BY 1
      ORDER BY 1
    chart: {kind: line, x: month, y: revenue, y_label: Revenue (USD), title: Monthly sales in 2024}
  - description: Revenue breakdown by region — pie chart
    sql: |
      SELECT c.region, sum(o.total_amount) AS revenue
      FROM shop.orders o
      JOIN shop.customers c USING (customer_id)
      WHERE o.status = 'Completed'
      GROUP BY c.region
      ORDER BY revenue DESC
    chart: {kind: pie, x: region, y: revenue, title: Revenue by region (USD)}
  - description: Why did paid conversions drop last week?
    sql: |
      SELECT CASE WHEN s.signed_up_at < date_trunc('week', now()) - interval '1 week' THEN 'before' ELSE 'after' END AS period,
             s.signed_up_at::date AS date, s.platform, s.channel, s.region, s.customer_tier,
             count(p.signup_id) AS value, count(*) AS base
      FROM analytics.signups s
      LEFT JOIN analytics.subscriptions p ON p.signup_id = s.signup_id AND p.plan = 'paid'
      WHERE NOT s.is_internal AND NOT s.is_test
        AND s.signed_up_at >= date_trunc('week', now()) - interval '2 weeks' AND s.signed_up_at < date_trunc('week', now())
      GROUP BY 1, 2, 3, 4, 5, 6
      ORDER BY 2, 3, 4, 5, 6
  - description: Compare completed vs cancelled orders by month
    sql: |
      SELECT date_trunc('month', order_date)::date AS month, status, count(*) AS orders
      FROM shop.orders
      WHERE status IN ('Completed', 'Cancelled')
      GROUP BY 1, 2
      ORDER BY 1, 2 DESC
    chart: {kind: bar, x: month, y: orders, series: status, title: Completed and cancelled orders by month}
  - description: Average order value by product category
    sql: |
      SELECT p.category,
             round(sum(i.quantity * i.unit_price * (1 - i.discount)) / count(DISTINCT i.order_id), 2) AS average_order_value
      FROM shop.order_items i
      JOIN shop.orders o USING (order_id)
      JOIN shop.products p USING (product_id)
      WHERE o.status = 'Completed'
      GROUP BY p.category
      ORDER BY average_order_value DESC
    chart: {kind: bar, x: category, y: average_order_value, y_label: USD per order that has the category}
  - description: How many new customers joined each quarter?
    sql: |
      SELECT to_char(join_date, 'YYYY-"Q"Q') AS quarter, count(*) AS new_customers
      FROM shop.customers
      GROUP BY 1
      ORDER BY 1
    chart: {kind: bar, x: quarter, y: new_customers, title: New customers by quarter}
  - description: Paid conversion rate by week
    sql: |
      SELECT date_trunc('week', s.signed_up_at)::date AS week, count(*) AS signups, count(p.signup_id) AS paid,
             round(100.0 * count(p.signup_id) / count(*), 1) AS conversion_percent
      FROM analytics.signups s
      LEFT JOIN analytics.subscriptions p ON p.signup_id = s.signup_id AND p.plan = 'paid'
      WHERE NOT s.is_internal AND NOT s.is_test
        AND s.signed_up_at >= date_trunc('week', now()) - interval '8 weeks' AND s.signed_up_at < date_trunc('week', now())
      GROUP BY 1
      ORDER BY 1
    chart: {kind: line, x: week, y: conversion_percent, y_label: Signups that pay (%)}
  - description: Which customers placed the most orders?
    sql: |
      SELECT c.name AS customer, count(*) AS orders
      FROM shop.orders o
      JOIN shop.customers c USING (customer_id)
      GROUP BY c.name
      ORDER BY orders DESC, customer
      LIMIT 10
    chart: {kind: bar, x: customer, y: orders, title: Customers with the most orders}
  - description: Return rate by product category
    sql: |
      SELECT p.category, count(*) AS lines_sold, count(r.return_id) AS lines_returned,
             round(100.0 * count(r.return_id) / count(*), 1) AS return_percent
      FROM shop.order_items i
      JOIN shop.orders o USING (order_id)
      JOIN shop.products p USING (product_id)
      LEFT JOIN shop.returns r USING (order_id, product_id)
      WHERE o.status = 'Completed'
      GROUP BY p.category
      ORDER BY return_percent DESC
    chart: {kind: bar, x: category, y: return_percent, y_label: Lines returned (%)}
