// RUN: heddle-opt %s | heddle-opt | FileCheck %s

// CHECK-DAG: #source = #heddle.rows<source>
// CHECK-DAG: #target = #heddle.rows<target>
// CHECK-DAG: #source_cache = #heddle.rows<source_cache>
// CHECK-DAG: #target_cache = #heddle.rows<target_cache>
// CHECK-DAG: #packed = #heddle.packed<panel = 64, format = <id = "int8", element = i8, group = 4, block = 8, scales = per_row>>

// CHECK: @activations(tensor<?x8xf32, #source>, tensor<?x8xi8, #target>)
func.func private @activations(tensor<?x8xf32, #heddle.rows<source>>,
                               tensor<?x8xi8, #heddle.rows<target>>)

// CHECK: @caches(tensor<?x8xf32, #source_cache>, tensor<?x8xf32, #target_cache>)
func.func private @caches(tensor<?x8xf32, #heddle.rows<source_cache>>,
                          tensor<?x8xf32, #heddle.rows<target_cache>>)

// CHECK: @weight(tensor<32x8xi8, #packed>)
func.func private @weight(tensor<32x8xi8, #heddle.packed<format = #heddle.format<id = "int8", element = i8, group = 4, block = 8, scales = per_row>, panel = 64>>)

// CHECK: @sides(!heddle.sequences<source>, !heddle.sequences<target>)
func.func private @sides(!heddle.sequences<source>, !heddle.sequences<target>)
