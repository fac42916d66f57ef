# Writers never wait or fail, and each reader gets the answer for its snapshot: "shown" always equals "actual".

setup {
  SET client_min_messages = warning;
  CREATE TABLE sales (basket int, item text, amount int, load int DEFAULT 1);
  CREATE TABLE other (n int);
  CREATE TABLE returns (n int);
  SELECT FROM itemsets.create_stream('r', 'returns', 'n', 'n', order_by => 'n', refresh => 'manual');
  -- Stops a session in the middle of reading the source, while another holds the advisory lock.
  CREATE FUNCTION paused(int) RETURNS int IMMUTABLE LANGUAGE plpgsql
    AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN $1; END $$;
  INSERT INTO sales VALUES (1, 'tea', 1);
  SELECT FROM itemsets.create_stream('s', 'sales', 'basket', 'item', 'paused(amount)', 'load', refresh => 'manual');
  CREATE VIEW totals AS SELECT (SELECT utility FROM s_stats) AS shown, (SELECT sum(amount) FROM sales) AS actual;
}
setup { DO $$ BEGIN PERFORM itemsets.refresh('s'); END $$; }
teardown { SET client_min_messages = warning; DROP TABLE sales, other, returns CASCADE; DROP FUNCTION paused; }

session till
step sell           { INSERT INTO sales VALUES (1, 'jam', 10); }
step take_back      { INSERT INTO returns VALUES (1); }
step till_repeatable   { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM other; }
step till_serializable { BEGIN ISOLATION LEVEL SERIALIZABLE; SELECT count(*) FROM other; }
step till_commit    { COMMIT; }
step pause          { SELECT pg_advisory_lock(1); }
step release        { SELECT pg_advisory_unlock(1); }
step truncate       { TRUNCATE sales; }
step rewrite        { BEGIN; TRUNCATE sales; INSERT INTO sales VALUES (5, 'tea', 5); }
step sell_unseen    {
  DO $$ DECLARE name text; BEGIN
    ALTER TABLE sales DISABLE TRIGGER ALL;
    INSERT INTO sales VALUES (3, 'tea', 1000);
    FOR name IN SELECT tgname FROM pg_trigger WHERE tgrelid = 'sales'::regclass LOOP
      EXECUTE format('ALTER TABLE sales ENABLE ALWAYS TRIGGER %I', name);
    END LOOP;
  END $$;
}

session other_till
step sell_more      { INSERT INTO sales VALUES (1, 'scone', 100); }
step try_refresh    { SELECT itemsets.refresh('s', wait => false); }
step refresh_too    { SELECT itemsets.refresh('s'); }
step look           { TABLE totals; }
step vacuum_log     { VACUUM itemsets.stream_log; }
step log_is_locked  {
  SELECT count(*) FILTER (WHERE mode NOT IN ('AccessShareLock', 'RowExclusiveLock')) AS strong_locks,
         (SELECT reloptions FROM pg_class WHERE oid = 'itemsets.stream_log'::regclass)
  FROM pg_locks WHERE relation = 'itemsets.stream_log'::regclass;
}

session analyst
setup               { SET client_min_messages = warning; }
step begin          { BEGIN; }
step repeatable     { BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM other; }
step serializable   { BEGIN ISOLATION LEVEL SERIALIZABLE; }
step read           { TABLE totals; }
step read_stream    { SELECT utility FROM s_stats; }
step write_other    { INSERT INTO other VALUES (1); }
step refresh        { SELECT itemsets.refresh('s'); }
step recreate       {
  SELECT itemsets.alter_stream('s', filter => 'amount > 0');
  SELECT itemsets.refresh('s');
}
step commit         { COMMIT; }

# Two tills write to one basket, beside a refresh that has not committed.
permutation sell_more begin refresh till_repeatable sell sell_more log_is_locked till_commit look commit vacuum_log look
permutation till_serializable sell_more refresh sell till_commit look

# An old snapshot keeps its answer, whatever is stored later.
permutation sell repeatable sell_more refresh_too read commit read

# A sale that commits in the middle of a refresh is not lost; nor does one in the middle of a read get in.
permutation sell_more pause refresh sell release look
permutation sell_more pause read sell release

# One refresh at a time.
permutation sell begin refresh try_refresh sell refresh_too commit look
permutation sell repeatable refresh_too refresh commit look

# Reading the log must not close a cycle between two SERIALIZABLE transactions.
permutation till_serializable serializable read_stream take_back write_other commit till_commit look
# Reading the sales does, as a plain query on them would: no order of the two gives what both have seen.
permutation till_serializable serializable read_stream sell write_other till_commit commit look

# A refresh has let go of the source by the time it mines.
permutation sell begin refresh truncate sell commit look

# TRUNCATE ignores snapshots.
permutation repeatable truncate read commit
permutation rewrite refresh till_commit look

# What an old snapshot stores must not pass for the source as it now is.
permutation repeatable sell_unseen refresh commit look
permutation repeatable sell recreate commit look
