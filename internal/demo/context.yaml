tables:
  - name: shop.orders
    description: One row per order, from 2024 to 2025. total_amount is the sum of its lines, after discounts, in US dollars.
    owner: Commerce
    freshness: Ends on 2025-12-31
  - name: shop.order_items
    description: One row per product in an order.
    owner: Commerce
    columns:
      unit_price: The price before discount.
      discount: A fraction, so 0.10 is 10% off.
  - name: shop.customers
    description: One row per shop customer. They are not linked to analytics.signups.
    owner: Commerce
  - name: shop.products
    description: The catalogue. No cost is recorded, so margin cannot be computed.
    owner: Merchandising
  - name: shop.suppliers
    description: Who supplies each product. reliability_score runs from 0 to 1.
    owner: Merchandising
  - name: shop.shipments
    description: One row per shipped order.
    owner: Logistics
  - name: shop.returns
    description: One row per returned order line, identified by order_id and product_id.
    owner: Logistics
  - name: shop.reviews
    description: Product reviews, rated from 1 to 5.
    owner: Merchandising
  - name: analytics.signups
    description: One row per account that signed up for the subscription product, employees and test accounts included.
    owner: Growth
    freshness: Up to today, which is incomplete
    columns:
      is_internal: An employee's account.
  - name: analytics.subscriptions
    description: At most one row per signup, started within an hour of it.
    owner: Growth
    freshness: Up to today, which is incomplete

metrics:
  - name: revenue
    definition: >-
      The sum of quantity * unit_price * (1 - discount) over shop.order_items, dated by shop.orders.order_date.
      Also called sales. Refunds are not deducted.
    filters:
      - Count only orders whose status is 'Completed'.
  - name: average_order_value
    definition: Revenue divided by the number of completed orders.
  - name: return_rate
    definition: Rows of shop.returns divided by the lines of completed orders.
  - name: paid_conversion_rate
    definition: >-
      Signups with a 'paid' plan in analytics.subscriptions (paid conversions) divided by eligible
      analytics.signups, dated by signed_up_at.
    filters:
      - Exclude internal and test accounts.
      - Exclude the current, incomplete day.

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
  - description: Why did paid conversions drop last week?
    sql: |
      SELECT s.platform, date_trunc('week', s.signed_up_at)::date AS week, count(*) AS signups, count(p.signup_id) AS paid,
             round(100.0 * count(p.signup_id) / count(*), 1) AS conversion_percent
      FROM analytics.signups s
      LEFT JOIN analytics.subscriptions p ON p.signup_id = s.signup_id AND p.plan = 'paid'
      WHERE NOT s.is_internal AND NOT s.is_test
        AND s.signed_up_at >= date_trunc('week', now()) - interval '2 weeks' AND s.signed_up_at < date_trunc('week', now())
      GROUP BY 1, 2
      ORDER BY 1, 2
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
  - description: Which customers placed the most orders?
    sql: |
      SELECT c.name AS customer, count(*) AS orders
      FROM shop.orders o
      JOIN shop.customers c USING (customer_id)
      GROUP BY c.name
      ORDER BY orders DESC, customer
      LIMIT 10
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
