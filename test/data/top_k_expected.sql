CREATE TABLE :"table" OF answer_row;
CREATE TEMP TABLE input OF answer_row;
\copy input FROM pstdin
INSERT INTO :"table" TABLE input;
