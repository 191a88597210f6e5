-- Mathematical functions and operators.

FUNCTION "+"(a N: whole|real|double, b N) RETURNS N AS $a + $b;
FUNCTION "-"(a N: whole|real|double, b N) RETURNS N AS $a - $b;
FUNCTION "*"(a N: whole|real|double, b N) RETURNS N AS $a * $b;
FUNCTION "/"(a N: whole, b N) RETURNS N AS $a // $b;
FUNCTION "/"(a N: real|double, b N) RETURNS N AS $a / $b;
FUNCTION negate(x whole|decimal|real|double) RETURNS x AS -$x;
