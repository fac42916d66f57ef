-- The example, on the health news posts of Amir Karami (UCI Machine Learning Repository).
CREATE TEMP TABLE posts (posted_at timestamptz, id text, account text, body text);
\copy posts FROM pstdin (FORMAT csv, HEADER)
SET timezone = 'UTC';
\ir ../../examples/trending_topics.sql

-- A nurse in Dallas was found to have Ebola on 12 October 2014.
SELECT array_agg(words::text) AS found, coalesce(bool_or('ebola' = ANY (words)), false) AS holds
FROM topics WHERE day = '2014-10-14' AND place <= 2 \gset
\ir require.sql
