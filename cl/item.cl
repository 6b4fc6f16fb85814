/* A work-item's place in its group. The schedule gives LONE_ITEM: 1 if it is the only one. */
#include "flags.h"

/*
 * For most AVX-512 processors Clang prefers 256 bits. It splits wider vectors into halves, which
 * take twice the registers, except in a function that has this attribute or inlines one that does.
 */
#if defined(__clang__) && defined(__AVX512F__)
#define IS_AVX512 1
#define WHOLE_VECTORS __attribute__((min_vector_width(512)))
#else
#define IS_AVX512 0
#define WHOLE_VECTORS
#endif

#define INLINE static inline __attribute__((always_inline)) WHOLE_VECTORS
#define OUTLINED static __attribute__((noinline)) WHOLE_VECTORS

/* Goes before a loop over cells, which Clang would likewise vectorise to 256 bits only. */
#if IS_AVX512 && LONE_ITEM && CELL_BITS <= 64
#define FULL_WIDTH _Pragma("clang loop vectorize_width(512 / CELL_BITS)")
#else
#define FULL_WIDTH
#endif

#if LONE_ITEM
#define ITEM 0
#define ITEMS 1
#else
#define ITEM ((int)get_local_id(0))
#define ITEMS ((int)get_local_size(0))
#endif

/* Inlined, a restrict parameter leaves an intrinsic behind that Oclgrind cannot run. */
#if LONE_ITEM && (defined(__x86_64__) || defined(__aarch64__))
#define RESTRICT restrict
#else
#define RESTRICT
#endif

/* The indices of this group, when `count` are dealt out `per_group` at a time. */
#define GROUP_START(job) ((long)get_group_id(0) * (job).per_group)
#define GROUP_END(job) min(GROUP_START(job) + (job).per_group, (job).count)

/*
 * Some drivers give an item a budget of rounds for all its loops together, and silently leave every
 * loop once that is spent. For them, with GUARDS_LOOPS, each kernel ends in one more loop. If that
 * one runs to its end, so did all before it; else the kernel raises a flag.
 */
#if GUARDS_LOOPS
#define GUARD_PARAMETERS , const int guard_rounds, __global int *guard_flags
#define GUARD_LOOPS() guard_loops(guard_rounds, guard_flags)

INLINE void guard_loops(int rounds, __global int *flags)
{
    int trail = 0;
    for (int round = 0; round < rounds; round++)
        trail = 2 * trail + 1;
    if (trail != (1 << CLP_GUARD_ROUNDS) - 1)
        atomic_or(flags, CLP_LOOPS_WERE_CUT);
}
#else
#define GUARD_PARAMETERS
#define GUARD_LOOPS()
#endif

#define AS(type, elements) ((__global type *)(elements))
