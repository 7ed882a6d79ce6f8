;; CRC-32 and Adler-32 of a text in linear memory, chosen through a function table.
(module
  (type $digest (func (param i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 16) "123456789")
  (table 2 funcref)
  (elem (i32.const 0) $crc32 $adler32)

  (func $crc_byte (param $crc i32) (result i32)
    (local $bit i32)
    (loop $bits
      (local.set $crc
        (i32.xor (i32.shr_u (local.get $crc) (i32.const 1))
                 (select (i32.const 0xedb88320) (i32.const 0)
                         (i32.and (local.get $crc) (i32.const 1)))))
      (local.set $bit (i32.add (local.get $bit) (i32.const 1)))
      (br_if $bits (i32.lt_u (local.get $bit) (i32.const 8))))
    (local.get $crc))

  (func $crc32 (type $digest) (param $at i32) (param $end i32) (result i32)
    (local $crc i32)
    (local.set $crc (i32.const -1))
    (block $done
      (loop $bytes
        (br_if $done (i32.ge_u (local.get $at) (local.get $end)))
        (local.set $crc (call $crc_byte (i32.xor (local.get $crc) (i32.load8_u (local.get $at)))))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $bytes)))
    (i32.xor (local.get $crc) (i32.const -1)))

  (func $adler32 (type $digest) (param $at i32) (param $end i32) (result i32)
    (local $low i32) (local $high i32)
    (local.set $low (i32.const 1))
    (block $done
      (loop $bytes
        (br_if $done (i32.ge_u (local.get $at) (local.get $end)))
        (local.set $low
          (i32.rem_u (i32.add (local.get $low) (i32.load8_u (local.get $at))) (i32.const 65521)))
        (local.set $high
          (i32.rem_u (i32.add (local.get $high) (local.get $low)) (i32.const 65521)))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $bytes)))
    (i32.or (i32.shl (local.get $high) (i32.const 16)) (local.get $low)))

  (func $of_text (param $algorithm i32) (result i32)
    (call_indirect (type $digest) (i32.const 16) (i32.const 25) (local.get $algorithm)))

  (func (export "crc32") (result i32) (call $of_text (i32.const 0)))
  (func (export "adler32") (result i32) (call $of_text (i32.const 1))))
