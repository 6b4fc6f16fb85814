/* Elements at any strides, in host memory, in a buffer or in a stream. */
#ifndef CLP_MEMORY_VIEW_H
#define CLP_MEMORY_VIEW_H

#include "base/region.h"

typedef struct clp_storage clp_storage;
typedef struct clp_stream clp_stream;

typedef struct clp_view {
    char *data;           /* the first element in host memory; NULL elsewhere */
    clp_storage *storage; /* the buffer, if it is a device array's */
    clp_stream *stream;   /* the callbacks, if it is a streamed array's */
    int64_t offset;       /* the first element's place in either, in bytes */
    clplace_type type;
    int rank;
    int64_t shape[CLPLACE_MAX_RANK];
    int64_t strides[CLPLACE_MAX_RANK]; /* in bytes */
} clp_view;

/* C order without gaps. */
clp_view clp_view_dense(void *data, clplace_type type, int rank, const int64_t *shape);
bool clp_view_is_dense(const clp_view *view);

/* What its elements take without gaps. */
int64_t clp_view_bytes(const clp_view *view);

/* Axis i of the result is axis order[i] of the view. */
clp_view clp_view_permuted(const clp_view *view, const int *order);

/* The region must not run past an end. */
clp_view clp_view_part(const clp_view *view, const clp_region *region);

/* Moves the first element by `bytes`. */
void clp_view_advance(clp_view *view, int64_t bytes);

/* Fills `order` so that clp_view_permuted() puts the axes as they lie in memory. */
void clp_view_memory_order(const clp_view *view, int *order);

/* The bytes that a view reaches, counted from its first element. The view is not empty. */
typedef struct clp_span {
    int64_t first, end;
} clp_span;

clp_span clp_view_span(const clp_view *view);

/* An axis that, with those of shorter strides, has more elements than bytes for them; else -1. */
int clp_view_crowded_axis(const clp_view *view);

/* Whether the two spans of memory meet. Neither view is empty. A stream has no memory. */
bool clp_views_overlap(const clp_view *a, const clp_view *b);

/*
 * Whether two views have a byte in common, also in a stream. Unlike clp_views_overlap(), this sees
 * that interleaved views do not. Where that is too hard to tell, it says that they do.
 */
bool clp_views_share_bytes(const clp_view *a, const clp_view *b);

/* Whether each index is the same element of memory in both. */
bool clp_views_coincide(const clp_view *a, const clp_view *b);

/* A part of a region that runs past no end: where it is in the array, and in dense storage. */
typedef struct clp_piece {
    clp_region in_array, in_storage;
} clp_piece;

int clp_piece_count(const clp_region *region, const int64_t *shape);
clp_piece clp_piece_at(const clp_region *region, const int64_t *shape, int number);

/* The part `wanted` of dense `cells` (NULL in a buffer) that hold `held`. Neither region wraps. */
clp_view clp_view_held(void *cells, clplace_type type, const clp_region *held,
                       const clp_region *wanted);

/* Copies between host views of one shape and type that do not overlap. */
void clp_view_copy(const clp_view *target, const clp_view *source);

/* Copies a region, which may run past the ends, to `dense`. */
void clp_view_gather(void *dense, const clp_view *source, const clp_region *region);

#endif
