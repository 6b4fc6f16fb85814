/*
 * A workload is one seeded call of the library, judged without a test framework, so that
 * `clplace check` can carry it to any device. Each returns whether the call succeeded and was
 * right, and sets the outcome's status and problem. All are small enough for a simulator.
 */
#ifndef CHECK_TRIALS_WORKLOAD_H
#define CHECK_TRIALS_WORKLOAD_H

#include "base/error.h"
#include "check/trials/trial.h"

#include <clplace/clplace.h>

typedef bool workload_fn(uint64_t seed, clplace_runtime *runtime, trial_outcome *outcome);

/* Successive seeds cycle through the filters, on types that need no doubles. */
workload_fn workload_filter;

/*
 * The Gaussian is long enough for the kernel that interpolates. Seeds alternate between the axes.
 */
workload_fn workload_long_gaussian;

/* The Gaussian is long along two axes, and omits scattered holes and a missing column. */
workload_fn workload_holed_gaussian;

workload_fn workload_native_matmul;
workload_fn workload_clblast_matmul;

/* Successive seeds cycle through the binary and unary operations, conversion and filling. */
workload_fn workload_arithmetic;

/* Converts float32 to float16 or bfloat16, and back. */
workload_fn workload_halves;

/* Copies a transposed view of a device array. */
workload_fn workload_view;

/* Uniform numbers must have the very bits that docs/internals/arrays.md defines. */
workload_fn workload_random;

/* Successive seeds cycle through the reductions and the types. */
workload_fn workload_reduce;

/* Starts an outcome from the status of a workload's calls. True if they succeeded. */
bool workload_begin_outcome(trial_outcome *outcome, clplace_status status);

/* Records a wrong element, and returns false. */
bool workload_mismatch(trial_outcome *outcome, int64_t index, long double got, long double wanted);

#endif
