-- Online Retail (Daqing Chen, UCI Machine Learning Repository). A batch is a day.
CREATE TABLE online_retail (
  basket text, item text, description text, quantity int, sold_at timestamp, price numeric,
  customer text, country text,
  batch date GENERATED ALWAYS AS (sold_at::date) STORED,
  utility numeric GENERATED ALWAYS AS (quantity * price) STORED,
  line int GENERATED ALWAYS AS IDENTITY
);
\copy online_retail (basket, item, description, quantity, sold_at, price, customer, country) FROM pstdin (FORMAT csv, HEADER)

CREATE TABLE invoices AS
SELECT basket, row_number() OVER (ORDER BY min(line))::int AS position FROM online_retail GROUP BY basket;
CREATE VIEW online_retail_in_order AS
SELECT position, basket, item, utility FROM online_retail JOIN invoices USING (basket);
