-- Ten days of invented posts about a town: small talk throughout, and three stories that come and go.
SELECT setseed(0.5) AS seeded \gset

CREATE TEMP TABLE stories (first_day int, last_day int, share float8, headline text);
INSERT INTO stories VALUES
  (0, 2, 0.15, 'The river bridge is closed'),
  (4, 6, 0.20, 'Storm warning for the coast'),
  (7, 9, 0.15, 'Tickets for the jazz festival');

CREATE TABLE posts (id int GENERATED ALWAYS AS IDENTITY, posted_at timestamp, body text);

DO $$
DECLARE
  small_talk CONSTANT text[] := string_to_array(
    'morning coffee work bus lunch friends weekend school traffic dinner park dog music football garden '
    'shopping market rain sunshine train holiday birthday library cinema bakery running neighbours '
    'breakfast museum cycling homework beach photo recipe queue parking concert office picnic swimming', ' ');
BEGIN
  FOR day IN 0..9 LOOP
    FOR post IN 1..80 + floor(120 * random()) LOOP
      INSERT INTO posts (posted_at, body)
      SELECT timestamp '2025-03-03' + (day + random()) * interval '1 day',
             concat((SELECT headline || ': ' FROM stories
                     WHERE day BETWEEN first_day AND last_day AND random() < share),
                    string_agg(small_talk[1 + floor(cardinality(small_talk) * random())], ' '))
      FROM generate_series(1, 4);
    END LOOP;
  END LOOP;
END $$;
