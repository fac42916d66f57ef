-- Reads one basket a line, as items:total:utilities.
CREATE TEMP TABLE input (basket int GENERATED ALWAYS AS IDENTITY, items text, total text, utilities text);
\copy input (items, total, utilities) FROM pstdin (DELIMITER ':')

CREATE TABLE :"table" AS
SELECT (basket - 1) / (SELECT batch_baskets FROM workloads WHERE name = :'table') + 1 AS batch, basket,
       unnest(string_to_array(items, ' ')::int[]) AS item,
       unnest(string_to_array(utilities, ' ')::int[]) AS utility
FROM input;

\set in_order :table _in_order
CREATE VIEW :"in_order" AS SELECT basket AS position, basket, item, utility FROM :"table";
