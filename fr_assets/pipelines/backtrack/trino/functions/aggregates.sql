-- Aggregate functions.

FUNCTION count() RETURNS bigint AS @count(*);
FUNCTION count(x T) RETURNS bigint AS @count($x);
FUNCTION count_if(test boolean) RETURNS bigint AS @count(*) FILTER ($test);
FUNCTION sum(x whole) RETURNS bigint AS @sum($x);
FUNCTION max(x T) RETURNS T AS @max($x);
