-- Cricket, ball by ball (Cricsheet). A basket is a ball, and its items are column-and-value pairs.
CREATE TEMP TABLE input (
  match_id text, inning text, batting_team text, bowling_team text, over text, ball text, batsman text,
  non_striker text, bowler text, is_super_over text, wide_runs text, bye_runs text, legbye_runs text,
  noball_runs text, penalty_runs text, batsman_runs text, extra_runs text, total_runs text,
  player_dismissed text, dismissal_kind text, fielder text, basket int GENERATED ALWAYS AS IDENTITY
);
\copy input (match_id, inning, batting_team, bowling_team, over, ball, batsman, non_striker, bowler, is_super_over, wide_runs, bye_runs, legbye_runs, noball_runs, penalty_runs, batsman_runs, extra_runs, total_runs, player_dismissed, dismissal_kind, fielder) FROM pstdin (FORMAT csv, HEADER)

CREATE TABLE ipl_deliveries_577 AS
SELECT match_id::int AS batch, basket, item, 1 AS utility
FROM input, unnest(ARRAY[
  'match=' || match_id, 'batting=' || batting_team, 'bowling=' || bowling_team, 'bowler=' || bowler,
  'batsman=' || batsman, 'non_striker=' || non_striker, 'runs=' || batsman_runs, 'extras=' || extra_runs]) item;

CREATE VIEW ipl_deliveries_577_in_order AS SELECT basket AS position, basket, item, utility FROM ipl_deliveries_577;
