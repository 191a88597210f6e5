-- Binary functions and operators.
-- functions: concat length lpad rpad substr reverse from_base64 to_base64 from_base64url to_base64url from_base32
-- functions: to_base32 from_hex to_hex from_big_endian_32 to_big_endian_32 from_big_endian_64 to_big_endian_64
-- functions: from_ieee754_32 to_ieee754_32 from_ieee754_64 to_ieee754_64 crc32 md5 sha1 sha256 sha512
-- functions: spooky_hash_v2_32 spooky_hash_v2_64 xxhash64 murmur3 hmac_md5 hmac_sha1 hmac_sha256 hmac_sha512

<<x'00FF' ;; x'' ;; cast(NULL as varbinary)>> || x'5C'
concat(<<x'01'>>, x'', x'0203')
length(<<x'C3A900' ;; x'' ;; cast(NULL as varbinary)>>)
cast(<<'é\x41' ;; '' ;; cast(NULL as varchar)>> as varbinary)
substr(<<x'01C3A9FF'>>, <<1 ;; 3 ;; 0 ;; -1 ;; -4 ;; -5 ;; 5 ;; NULL>>)
substr(<<x'01C3A9FF'>>, <<2 ;; 0 ;; -2 ;; -5 ;; 5>>, <<1 ;; 0 ;; -1 ;; 9 ;; NULL>>)
reverse(<<x'01C3A9' ;; x''>>)
lpad(<<x'0102'>>, <<5 ;; 1 ;; -1>>, <<x'AABB' ;; x''>>)
rpad(<<x'0102' ;; x''>>, <<5 ;; 1 ;; 0>>, <<x'AABB'>>)
<<x'7F' ;; x'80' ;; x''>> < x'80'

array[to_hex(<<x'00fbff'>>), to_base64(x'00fbff3e'), to_base64url(x'fbefff3e'), to_base32(x'00fbff')]
array[to_hex(<<x'' ;; NULL>>), to_base64(x''), to_base64url(NULL), to_base32(x'')]
from_hex(<<'00fF' ;; '' ;; 'abc' ;; 'zz' ;; '0 1 ' ;; 'é' ;; cast(NULL as varchar) ;; x'3466' ;; x'34'>>)
from_base64(<<'YQ==' ;; 'YQ' ;; 'YQ=' ;; 'YR' ;; 'YWI' ;; 'Y' ;; '+/+/' ;; '-_-_' ;; 'YW Jj' ;; 'YQ==YQ==' ;; '' ;; cast(NULL as varchar) ;; x'5951'>>)
from_base64url(<<'-_8' ;; '-_8=' ;; '+/8=' ;; '' ;; x'2D5F38'>>)
from_base32(<<'MFRGG===' ;; 'MFRGG' ;; 'mfrgg' ;; 'M' ;; 'MFR' ;; '' ;; '1' ;; x'4D45'>>)

to_big_endian_32(<<1 ;; -2 ;; 2147483647 ;; NULL>>)
to_big_endian_64(<<1 ;; -2 ;; 9223372036854775807 ;; NULL>>)
from_big_endian_32(<<x'00000102' ;; x'80000000' ;; x'01' ;; x'' ;; NULL>>)
from_big_endian_64(<<x'0000000000000102' ;; x'FFFFFFFFFFFFFFFE' ;; x'00000001' ;; NULL>>)
to_ieee754_32(<<cast(1.5 as real) ;; -2 ;; NULL>>)
to_ieee754_64(<<0.1e0 ;; -2 ;; from_ieee754_64(x'FFF8000000000001') ;; NULL>>)
from_ieee754_32(<<x'3FC00000' ;; x'FF800000' ;; x'00'>>)
from_ieee754_64(<<x'BFB999999999999A' ;; x'7FF8000000000000' ;; x'3FC00000'>>)

md5(<<x'' ;; x'00FF' ;; NULL>>)
sha1(<<x'' ;; x'00FF' ;; NULL>>)
sha256(<<x'' ;; x'00FF' ;; NULL>>)
sha512(<<x'' ;; x'00FF' ;; NULL>>)
crc32(<<x'' ;; x'00FF' ;; x'FF' ;; NULL>>)
xxhash64(<<x'' ;; x'00FF' ;; NULL>>)
murmur3(to_utf8(rpad('', <<0 ;; 1 ;; 8 ;; 9 ;; 16 ;; 31 ;; 100>>, 'abcdefg')))
spooky_hash_v2_64(to_utf8(rpad('', <<0 ;; 1 ;; 9 ;; 16 ;; 31 ;; 32 ;; 50 ;; 191 ;; 192 ;; 287 ;; 1000>>, 'abcdefg')))
spooky_hash_v2_32(<<x'' ;; x'00FF'>>)
array[hmac_md5(<<x'' ;; x'00FF'>>, x'01'), hmac_sha1(x'02', x'01'), hmac_sha256(x'02', x'01'), hmac_sha512(x'02', x'01')]
hmac_sha256(x'01', <<x'' ;; NULL>>)
lower(to_hex(md5(to_utf8(<<'user-1' ;; '用户'>>))))
from_big_endian_64(xxhash64(to_utf8(<<'user-1'>>)))
from_big_endian_32(substr(md5(cast(<<'user-1'>> as varbinary)), 1, 4))
