-- What is being talked about: posts are baskets, their words are items, and TF-IDF is the utility. Each
-- window of three days sets its own threshold, so a quiet weekend and a busy week need no tuning.
--
-- Run it with: scripts/with-postgres psql -f examples/trending_topics.sql
-- It invents some posts, unless the database has a table posts (id, posted_at, body) already.
\set QUIET on
\pset footer off
SELECT to_regclass('posts') IS NULL AS without_posts \gset
\if :without_posts
  \ir trending_topics/posts.sql
\endif

-- to_tsvector drops stop words and reduces the rest to their stems. Links, mentions and "RT" say nothing.
CREATE TEMP TABLE words AS
SELECT id AS post, posted_at::date AS day, lexeme AS word, cardinality(positions) AS occurrences
FROM posts, unnest(to_tsvector('english', regexp_replace(body, 'https?://\S+|@\w+|&\w+;|\mRT\M', ' ', 'g')));

CREATE TEMP TABLE rarity AS
SELECT word, ln((SELECT count(*) FROM posts)::numeric / count(*)) AS idf FROM words GROUP BY word;

CREATE TEMP TABLE days AS
SELECT day, itemsets.collect(post, word, occurrences * idf) AS posts
FROM words JOIN rarity USING (word) GROUP BY day;

-- An event is a closed set of words that is unusually frequent for its window. Being closed, it comes with
-- every word that always accompanies it. Its TF-IDF then puts telling words ahead of everyday ones.
CREATE TEMP TABLE topics AS
SELECT day, row_number() OVER (PARTITION BY day ORDER BY utility DESC, rank) AS place,
       items AS words, support AS posts, min_support AS threshold, utility AS tf_idf
FROM (SELECT day, itemsets.collect(posts) OVER (ORDER BY day RANGE '2 days' PRECEDING) AS recent FROM days) windows,
     itemsets.events(recent, 'high', min_size => 2);

\qecho 'The two leading topics of each of the last ten windows'
SELECT day, array_to_string(words, ' ') AS topic, posts, round(threshold::numeric, 1) AS threshold,
       round(tf_idf) AS tf_idf
FROM topics
WHERE place <= 2 AND day > (SELECT max(day) - 10 FROM days)
ORDER BY day, place;
