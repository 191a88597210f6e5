-- Binary functions and UUIDs. This file sorts after strings.sql, so that a bare NULL is taken as text.

FUNCTION concat(first varbinary, others varbinary...) RETURNS varbinary AS $first || ${others: || };
FUNCTION length(data varbinary) RETURNS bigint AS octet_length($data);
FUNCTION substr(data varbinary, start bigint) RETURNS varbinary
    AS CASE WHEN $start = 0 OR $start < -octet_length($data) THEN $data[1:0] ELSE $data[$start:] END;
FUNCTION substr(data varbinary, start bigint, n bigint) RETURNS varbinary
    AS CASE WHEN $start IS NULL OR $n IS NULL THEN NULL
    WHEN $start = 0 OR $n <= 0 OR $start < -octet_length($data) THEN $data[1:0] ELSE $data[$start:][1:$n] END;
FUNCTION reverse(data varbinary) RETURNS varbinary CALLS varbinary.reverse;
FUNCTION lpad(data varbinary, size bigint, padding varbinary) RETURNS varbinary CALLS varbinary.lpad;
FUNCTION rpad(data varbinary, size bigint, padding varbinary) RETURNS varbinary CALLS varbinary.rpad;

CAST(text varchar) RETURNS varbinary AS encode($text);
FUNCTION to_utf8(text varchar) RETURNS varbinary AS encode($text);
FUNCTION from_utf8(data varbinary) RETURNS varchar BUILT BY varbinary.from_utf8;
FUNCTION "from_utf8 in SQL"(data varbinary) RETURNS varchar AS TRY(decode($data));
FUNCTION "from_utf8 in Python"(data varbinary) RETURNS varchar CALLS varbinary.decode;
FUNCTION from_utf8(data varbinary, replacement varchar|bigint) RETURNS varchar CALLS varbinary.decode;

FUNCTION to_hex(data varbinary) RETURNS varchar AS hex($data);
FUNCTION from_hex(text varchar) RETURNS varbinary
    AS CASE WHEN NOT regexp_full_match($text, '(?:[[:xdigit:]]{2})*')
    THEN trino_fail('from_hex takes pairs of hexadecimal digits') ELSE unhex($text) END;
FUNCTION from_hex(text varbinary) RETURNS varbinary CALLS varbinary.from_hex;
FUNCTION to_base64(data varbinary) RETURNS varchar AS to_base64($data);
FUNCTION to_base64url(data varbinary) RETURNS varchar AS replace(replace(to_base64($data), '+', '-'), '/', '_');
-- Java needs no padding, but refuses wrong padding.
MACRO trino_from_base64(text) AS
    CASE WHEN NOT regexp_full_match(text, replace('(?:D{4})*(?:DD(?:==)?|DDD=?)?', 'D', '[A-Za-z0-9+/]'))
    THEN trino_fail('The text is not valid Base64') ELSE from_base64(text || repeat('=', -strlen(text) & 3)) END;
FUNCTION from_base64(text varchar) RETURNS varbinary AS trino_from_base64($text);
FUNCTION from_base64(text varbinary) RETURNS varbinary AS trino_from_base64(decode($text));
FUNCTION from_base64url(text varchar) RETURNS varbinary AS trino_from_base64(translate($text, '-_+/', '+/??'));
FUNCTION from_base64url(text varbinary) RETURNS varbinary
    AS trino_from_base64(translate(decode($text), '-_+/', '+/??'));
FUNCTION to_base32(data varbinary) RETURNS varchar CALLS varbinary.to_base32;
FUNCTION from_base32(text varchar|varbinary) RETURNS varbinary CALLS varbinary.from_base32;

-- A bit string converts to and from a number by its bits, the highest first.
MACRO trino_bits(data, size) AS
    CASE WHEN octet_length(data) <> size THEN trino_fail('Expected ' || size || ' bytes, not ' || octet_length(data))
    ELSE CAST(data AS BIT) END;
FUNCTION from_big_endian_32(data varbinary) RETURNS integer AS trino_bits($data, 4);
FUNCTION from_big_endian_64(data varbinary) RETURNS bigint AS trino_bits($data, 8);
FUNCTION from_ieee754_32(data varbinary) RETURNS real AS trino_bits($data, 4);
FUNCTION from_ieee754_64(data varbinary) RETURNS double AS trino_bits($data, 8);
FUNCTION to_big_endian_32(x integer) RETURNS varbinary AS CAST($x AS BIT);
FUNCTION to_big_endian_64(x bigint) RETURNS varbinary AS CAST($x AS BIT);
-- Java has one NaN.
FUNCTION to_ieee754_32(x real) RETURNS varbinary AS CAST(if(isnan($x), CAST('NaN' AS FLOAT), $x) AS BIT);
FUNCTION to_ieee754_64(x double) RETURNS varbinary AS CAST(if(isnan($x), CAST('NaN' AS DOUBLE), $x) AS BIT);

FUNCTION md5(data varbinary) RETURNS varbinary AS unhex(md5($data));
FUNCTION sha1(data varbinary) RETURNS varbinary AS unhex(sha1($data));
FUNCTION sha256(data varbinary) RETURNS varbinary AS unhex(sha256($data));
FUNCTION sha512(data varbinary) RETURNS varbinary CALLS hashes.sha512;
FUNCTION crc32(data varbinary) RETURNS bigint CALLS hashes.crc32;
FUNCTION xxhash64(data varbinary) RETURNS varbinary CALLS hashes.xxhash64;
FUNCTION murmur3(data varbinary) RETURNS varbinary CALLS hashes.murmur3;
FUNCTION spooky_hash_v2_32(data varbinary) RETURNS varbinary CALLS hashes.spooky_32;
FUNCTION spooky_hash_v2_64(data varbinary) RETURNS varbinary CALLS hashes.spooky_64;
FUNCTION hmac_md5(data varbinary, key varbinary) RETURNS varbinary CALLS hashes.hmac_md5;
FUNCTION hmac_sha1(data varbinary, key varbinary) RETURNS varbinary CALLS hashes.hmac_sha1;
FUNCTION hmac_sha256(data varbinary, key varbinary) RETURNS varbinary CALLS hashes.hmac_sha256;
FUNCTION hmac_sha512(data varbinary, key varbinary) RETURNS varbinary CALLS hashes.hmac_sha512;

FUNCTION uuid() RETURNS uuid AS uuid();
-- Java takes five groups of any lengths in 36 characters, and pads or cuts each.
CAST(text varchar) RETURNS uuid
    AS CASE WHEN strlen($text) <> 36 OR NOT regexp_full_match($text, '[[:xdigit:]]{1,15}(?:-[[:xdigit:]]{1,15}){4}')
    THEN trino_fail('Cannot cast value to UUID: ' || $text)
    ELSE array_to_string(list_transform(
        string_split($text, '-'), lambda _group, _n: right(lpad(_group, 16, '0'), [8, 4, 4, 4, 12][_n])), '-') END;
CAST(data varbinary) RETURNS uuid AS $data;
CAST(id uuid) RETURNS varchar|varbinary AS $id;
