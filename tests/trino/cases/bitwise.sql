-- Bitwise functions.
-- functions: bit_count bitwise_and bitwise_not bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift
-- functions: bitwise_right_shift_arithmetic

bitwise_and(<<12 ;; -1 ;; cast(NULL as bigint)>>, <<10 ;; -9223372036854775808>>)
bitwise_or(<<12 ;; -3 ;; cast(NULL as bigint)>>, <<10>>)
bitwise_xor(<<12 ;; -1 ;; cast(NULL as bigint)>>, <<10>>)
bitwise_not(<<0 ;; 9223372036854775807 ;; tinyint '-5' ;; cast(NULL as bigint)>>)
bit_count(<<5 ;; -5 ;; 128 ;; cast(NULL as bigint)>>, <<64 ;; 8 ;; 1 ;; cast(NULL as bigint)>>)
bitwise_left_shift(<<5 ;; bigint '-5' ;; tinyint '65'>>, <<0 ;; 1 ;; 31 ;; 63 ;; 64 ;; -1 ;; cast(NULL as integer)>>)
bitwise_right_shift(<<-5 ;; bigint '-5' ;; smallint '65'>>, <<0 ;; 1 ;; 32 ;; 64 ;; -1 ;; cast(NULL as integer)>>)
bitwise_right_shift_arithmetic(<<-5 ;; bigint '-5' ;; tinyint '65'>>, <<0 ;; 1 ;; 32 ;; 64 ;; -1 ;; cast(NULL as integer)>>)
