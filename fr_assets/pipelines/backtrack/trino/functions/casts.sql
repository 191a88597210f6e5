-- Casts among numbers, booleans and text.

CAST(x whole|decimal|real|double) RETURNS whole|decimal|real|double AS $x;
CAST(x whole|decimal) RETURNS varchar AS $x;
CAST(x varchar) RETURNS whole|decimal|real|double AS $x;
