;; Draw the Mandelbrot set as text in linear memory, and estimate its area.
(module
  (memory (export "memory") 1)
  (data (i32.const 0) " .:-=+*%#")
  (global $side i32 (i32.const 128))
  (global $limit i32 (i32.const 256))
  (global $picture i32 (i32.const 16))

  ;; The steps that z -> z^2 + c takes to leave the disc of radius 2, up to the limit.
  (func $escape (param $re f64) (param $im f64) (result i32)
    (local $x f64) (local $y f64) (local $xx f64) (local $yy f64) (local $steps i32)
    (block $escaped
      (loop $step
        (local.set $xx (f64.mul (local.get $x) (local.get $x)))
        (local.set $yy (f64.mul (local.get $y) (local.get $y)))
        (br_if $escaped (f64.gt (f64.add (local.get $xx) (local.get $yy)) (f64.const 4)))
        (local.set $y
          (f64.add (f64.mul (f64.add (local.get $x) (local.get $x)) (local.get $y)) (local.get $im)))
        (local.set $x (f64.add (f64.sub (local.get $xx) (local.get $yy)) (local.get $re)))
        (local.set $steps (i32.add (local.get $steps) (i32.const 1)))
        (br_if $step (i32.lt_u (local.get $steps) (global.get $limit)))))
    (local.get $steps))

  ;; The middle of a row or column, on an axis from -2 to 2.
  (func $coordinate (param $index i32) (result f64)
    (f64.sub (f64.div (f64.mul (f64.add (f64.convert_i32_u (local.get $index)) (f64.const 0.5))
                               (f64.const 4))
                      (f64.convert_i32_u (global.get $side)))
             (f64.const 2)))

  (func (export "area") (result f64)
    (local $cell i32) (local $cells i32) (local $steps i32) (local $inside i32)
    (local.set $cells (i32.mul (global.get $side) (global.get $side)))
    (loop $draw
      (local.set $steps
        (call $escape (call $coordinate (i32.rem_u (local.get $cell) (global.get $side)))
                      (call $coordinate (i32.div_u (local.get $cell) (global.get $side)))))
      ;; The shade is the base-2 logarithm of the steps.
      (i32.store8 (i32.add (global.get $picture) (local.get $cell))
                  (i32.load8_u (i32.sub (i32.const 31) (i32.clz (local.get $steps)))))
      (local.set $inside
        (i32.add (local.get $inside) (i32.eq (local.get $steps) (global.get $limit))))
      (local.set $cell (i32.add (local.get $cell) (i32.const 1)))
      (br_if $draw (i32.lt_u (local.get $cell) (local.get $cells))))
    (f64.div (f64.mul (f64.convert_i32_u (local.get $inside)) (f64.const 16))
             (f64.convert_i32_u (local.get $cells)))))
