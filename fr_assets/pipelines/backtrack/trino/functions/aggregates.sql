-- Aggregate functions.

FUNCTION count() RETURNS bigint AS @count(*);
FUNCTION count(x T) RETURNS bigint AS @count($x);
FUNCTION count_if(test boolean) RETURNS bigint AS @count($test) FILTER ($test);
FUNCTION sum(x whole) RETURNS bigint AS @sum($x);
FUNCTION sum(x real|double) RETURNS x AS @sum($x);
FUNCTION avg(x whole) RETURNS double AS @avg($x);
FUNCTION avg(x real|double) RETURNS x AS @avg($x);
FUNCTION max(x T) RETURNS T AS @max($x);
FUNCTION min(x T) RETURNS T AS @min($x);
FUNCTION array_agg(x T) RETURNS array(T) AS @list($x);
