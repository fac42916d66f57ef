-- Reading and writing the files of SPMF and FIMI.
CREATE FUNCTION read(contents text, item_names boolean DEFAULT true) RETURNS text LANGUAGE plpgsql AS $$
DECLARE hint text;
BEGIN
  RETURN (SELECT string_agg(format('%s:%s=%s', basket, item, utility), ' | ')
          FROM itemsets.lines(itemsets.from_spmf(contents, item_names)));
EXCEPTION WHEN OTHERS THEN
  GET STACKED DIAGNOSTICS hint = PG_EXCEPTION_HINT;
  RETURN format(E'%s %s\n      %s', SQLSTATE, SQLERRM, left(hint, 50));
END $$;
\pset format unaligned
\pset tuples_only on

-- What people have
SELECT read(E'3 1:9:4 5\n2:1:1\n');
SELECT read(E'\uFEFF# shop\r\n% 1 2\r\n@DATE=today\r\n\r\n 3\t1 : 0 : 4\t5 \r\n\r\n2:1:1');
SELECT read(E'2 1 2:6:1 2 3\r1 2:5:-0.25 1.5E1:1700000000\r:0:\r7.0:0:0.0000005');
SELECT read(E'10 9 0 \n\n9 9 \n');
SELECT read(E'# nothing\n\n') IS NULL, itemsets.from_spmf(NULL) IS NULL;

-- Names
SELECT read(file), read(file, item_names => false)
FROM (VALUES (E'@CONVERTED_FROM_TEXT\r\n@ITEM=1=green tea\r\n@ITEM=2=size=L\r\n@ITEM=5=unsold\r\n1 2 3\r\n'),
             (E'1 2 3 4\n@ITEM=1=tea\n@ITEM=2=tea\n@ITEM=3=4\n@ITEM=1=tea')) files (file);

-- What is refused
SELECT read(file) FROM unnest(ARRAY[
  E'1 2:3:1 2\r\n\r\n# note\r\n1 2 3:3:1 2', E'1:1:1 2', E'1 2:3:1 2\n1 2', E'1 2\n1:1:1', '1 2:3', '1:1:1:1:1', '1 2:1 2:3',
  '1:1:1,5', '1:1:NaN', '1,2,3', 'bread milk', '1.5', '99999999999999999999', '1 -1 2 -1 -2', '/data/retail.txt',
  '1 2 #SUP: 5', repeat('€', 20), E'\n1:1:1e18', E'1:1:1e15\n1:1:0.000001', '@ITEM=tea', E'@ITEM=1=tea\n@ITEM=1=jam',
  E'@ITEM=1=a\n@ITEM=2=a\n@ITEM=3=a #1\n1 2 3']) file;

-- Writing. The total leaves out losses.
CREATE TABLE sales (receipt text, id int, sku text, profit numeric);
INSERT INTO sales VALUES ('b', 10, 'tea ', 2.50), ('b', 9, 'crème: 1=1', -0.05), ('a', 10, 'tea ', 3), ('a', 0, '', 0);
SELECT itemsets.to_spmf(itemsets.collect(receipt, id, profit)) FROM sales;
SELECT itemsets.to_spmf(itemsets.collect(receipt, id, profit), utilities => false) FROM sales;
SELECT '<' || itemsets.to_spmf(itemsets.collect(receipt, sku, profit)) || '>' FROM sales;
SELECT itemsets.to_spmf(itemsets.collect(receipt, id - 1)) FROM sales;
SELECT itemsets.to_spmf(itemsets.collect(1, 4006381333931));
SELECT itemsets.to_spmf(itemsets.collect(1, E'two\nlines'));
SELECT count(*) FROM itemsets.to_spmf(NULL);

-- There and back, in more lines than are handed over at once.
SELECT itemsets.from_spmf((SELECT string_agg(line, E'\n') FROM itemsets.to_spmf(b) line))::text = b::text
FROM (SELECT itemsets.collect(n / 3 + 1, sku, profit * n) AS b FROM sales, generate_series(1, 20000) n) v;

SET itemsets.max_memory = '64kB';
SELECT left(read(repeat(E'1 2 3\n', 10000)), 5);
