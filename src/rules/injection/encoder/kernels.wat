;; The encoder's arithmetic, in the vector instructions that JavaScript lacks. `Kernels` in machine.ts gives the arguments.
(module
  (import "host" "memory" (memory 1))

  ;; Floats to 16-bit numbers of 256ths, which holds all that a layer is ever given. The rest is clipped.
  (func (export "fix") (param $from i32) (param $to i32) (param $count i32)
    (local $whole v128)
    (loop $four
      (local.set $whole (i32x4.trunc_sat_f32x4_s (f32x4.nearest
        (f32x4.mul (v128.load (local.get $from)) (f32x4.splat (f32.const 256))))))
      (v128.store64_lane 0 (local.get $to) (i16x8.narrow_i32x4_s (local.get $whole) (local.get $whole)))
      (local.set $from (i32.add (local.get $from) (i32.const 16)))
      (local.set $to (i32.add (local.get $to) (i32.const 8)))
      (br_if $four (local.tee $count (i32.sub (local.get $count) (i32.const 4))))))

  ;; Rows of fixed numbers against a matrix of bytes. Nearly all of the encoder's time is spent here. The matrix is larger
  ;; than the processor's cache, so it is gone through once, four outputs at a time, and those meet two rows at a time.
  (func (export "multiply")
    (param $rows i32) (param $count i32) (param $matrix i32) (param $inputs i32) (param $outputs i32) (param $to i32)
    (local $steps i32) (local $row i32) (local $next i32) (local $at i32) (local $apart i32)
    (local $byte i32) (local $end i32) (local $twice i32) (local $thrice i32) (local $width i32)
    (local $one v128) (local $other v128) (local $weights v128)
    (local $a1 v128) (local $b1 v128) (local $c1 v128) (local $d1 v128)
    (local $a2 v128) (local $b2 v128) (local $c2 v128) (local $d2 v128)
    (local.set $width (i32.mul (local.get $outputs) (i32.const 4)))
    (local.set $steps (i32.add (local.get $matrix) (i32.mul (local.get $inputs) (local.get $outputs))))
    (local.set $twice (i32.mul (local.get $inputs) (i32.const 2)))
    (local.set $thrice (i32.mul (local.get $inputs) (i32.const 3)))
    (loop $four_outputs
      (local.set $row (i32.const 0))
      (loop $two_rows
        ;; An odd last row is its own partner.
        (local.set $next (i32.add (local.get $row) (i32.lt_u (i32.add (local.get $row) (i32.const 1)) (local.get $count))))
        (local.set $at (i32.add (local.get $rows) (i32.mul (local.get $row) (local.get $twice))))
        (local.set $apart (i32.mul (i32.sub (local.get $next) (local.get $row)) (local.get $twice)))
        (local.set $end (i32.add (local.get $at) (local.get $twice)))
        (local.set $byte (local.get $matrix))
        (local.set $a1 (local.tee $b1 (local.tee $c1 (local.tee $d1
          (local.tee $a2 (local.tee $b2 (local.tee $c2 (local.tee $d2 (v128.const i32x4 0 0 0 0)))))))))
        (loop $eight_inputs
          (local.set $one (v128.load (local.get $at)))
          (local.set $other (v128.load (i32.add (local.get $at) (local.get $apart))))
          (local.set $weights (v128.load8x8_s (local.get $byte)))
          (local.set $a1 (i32x4.add (local.get $a1) (i32x4.dot_i16x8_s (local.get $weights) (local.get $one))))
          (local.set $a2 (i32x4.add (local.get $a2) (i32x4.dot_i16x8_s (local.get $weights) (local.get $other))))
          (local.set $weights (v128.load8x8_s (i32.add (local.get $byte) (local.get $inputs))))
          (local.set $b1 (i32x4.add (local.get $b1) (i32x4.dot_i16x8_s (local.get $weights) (local.get $one))))
          (local.set $b2 (i32x4.add (local.get $b2) (i32x4.dot_i16x8_s (local.get $weights) (local.get $other))))
          (local.set $weights (v128.load8x8_s (i32.add (local.get $byte) (local.get $twice))))
          (local.set $c1 (i32x4.add (local.get $c1) (i32x4.dot_i16x8_s (local.get $weights) (local.get $one))))
          (local.set $c2 (i32x4.add (local.get $c2) (i32x4.dot_i16x8_s (local.get $weights) (local.get $other))))
          (local.set $weights (v128.load8x8_s (i32.add (local.get $byte) (local.get $thrice))))
          (local.set $d1 (i32x4.add (local.get $d1) (i32x4.dot_i16x8_s (local.get $weights) (local.get $one))))
          (local.set $d2 (i32x4.add (local.get $d2) (i32x4.dot_i16x8_s (local.get $weights) (local.get $other))))
          (local.set $byte (i32.add (local.get $byte) (i32.const 8)))
          (br_if $eight_inputs (i32.ne (local.tee $at (i32.add (local.get $at) (i32.const 16))) (local.get $end))))
        (v128.store (i32.add (local.get $to) (i32.mul (local.get $row) (local.get $width))) (call $outputs
          (local.get $a1) (local.get $b1) (local.get $c1) (local.get $d1) (local.get $steps) (local.get $width)))
        (v128.store (i32.add (local.get $to) (i32.mul (local.get $next) (local.get $width))) (call $outputs
          (local.get $a2) (local.get $b2) (local.get $c2) (local.get $d2) (local.get $steps) (local.get $width)))
        (br_if $two_rows (i32.lt_u (local.tee $row (i32.add (local.get $row) (i32.const 2))) (local.get $count))))
      (local.set $matrix (i32.add (local.get $byte) (local.get $thrice)))
      (local.set $to (i32.add (local.get $to) (i32.const 16)))
      (local.set $steps (i32.add (local.get $steps) (i32.const 16)))
      (br_if $four_outputs (local.tee $outputs (i32.sub (local.get $outputs) (i32.const 4))))))

  ;; The total of each of four sums, times the worth of its step, plus the bias that lies `$width` bytes further on.
  (func $outputs
    (param $a v128) (param $b v128) (param $c v128) (param $d v128) (param $steps i32) (param $width i32) (result v128)
    (local.set $a (i32x4.add
      (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $a) (local.get $b))
      (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $a) (local.get $b))))
    (local.set $c (i32x4.add
      (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $c) (local.get $d))
      (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $c) (local.get $d))))
    (f32x4.add (v128.load (i32.add (local.get $steps) (local.get $width)))
      (f32x4.mul (f32x4.mul (v128.load (local.get $steps)) (f32x4.splat (f32.const 0x1p-8)))
        (f32x4.convert_i32x4_s (i32x4.add
          (i8x16.shuffle 0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27 (local.get $a) (local.get $c))
          (i8x16.shuffle 4 5 6 7 12 13 14 15 20 21 22 23 28 29 30 31 (local.get $a) (local.get $c)))))))

  ;; x times the normal distribution up to x, which a polynomial follows to within 0.003.
  (func (export "gelu") (param $at i32) (param $count i32)
    (local $near v128) (local $square v128)
    (loop $four
      (local.set $near (f32x4.pmin (f32x4.splat (f32.const 3.6))
        (f32x4.pmax (f32x4.splat (f32.const -3.6)) (v128.load (local.get $at)))))
      (local.set $square (f32x4.mul (local.get $near) (local.get $near)))
      (v128.store (local.get $at) (f32x4.mul (v128.load (local.get $at))
        (f32x4.add (f32x4.splat (f32.const 0.5)) (f32x4.mul (local.get $near)
        (f32x4.add (f32x4.splat (f32.const 0.3922448)) (f32x4.mul (local.get $square)
        (f32x4.add (f32x4.splat (f32.const -0.05791159)) (f32x4.mul (local.get $square)
        (f32x4.add (f32x4.splat (f32.const 0.006168858)) (f32x4.mul (local.get $square)
        (f32x4.add (f32x4.splat (f32.const -3.546121e-4)) (f32x4.mul (local.get $square)
        (f32x4.splat (f32.const 8.25776e-6))))))))))))))
      (local.set $at (i32.add (local.get $at) (i32.const 16)))
      (br_if $four (local.tee $count (i32.sub (local.get $count) (i32.const 4))))))

  (func (export "dot") (param $one i32) (param $other i32) (param $count i32) (result f32)
    (local $sums v128)
    (loop $four
      (local.set $sums (f32x4.add (local.get $sums) (f32x4.mul (v128.load (local.get $one)) (v128.load (local.get $other)))))
      (local.set $one (i32.add (local.get $one) (i32.const 16)))
      (local.set $other (i32.add (local.get $other) (i32.const 16)))
      (br_if $four (local.tee $count (i32.sub (local.get $count) (i32.const 4)))))
    (f32.add
      (f32.add (f32x4.extract_lane 0 (local.get $sums)) (f32x4.extract_lane 1 (local.get $sums)))
      (f32.add (f32x4.extract_lane 2 (local.get $sums)) (f32x4.extract_lane 3 (local.get $sums)))))

  (func (export "add") (param $from i32) (param $factor f32) (param $to i32) (param $count i32)
    (loop $four
      (v128.store (local.get $to) (f32x4.add (v128.load (local.get $to))
        (f32x4.mul (v128.load (local.get $from)) (f32x4.splat (local.get $factor)))))
      (local.set $from (i32.add (local.get $from) (i32.const 16)))
      (local.set $to (i32.add (local.get $to) (i32.const 16)))
      (br_if $four (local.tee $count (i32.sub (local.get $count) (i32.const 4))))))
)
