-- Fails unless the variable `holds` is true, and then shows the variable `found`.
\if :holds
\else
  \echo Found :found
  DO $$ BEGIN RAISE EXCEPTION 'the result is not as required'; END $$;
\endif
