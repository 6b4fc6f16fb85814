/*
 * A bundle is a set of named arrays that move as one, such as a model's weights or a batch.
 * docs/internals/bundles.md has an example, and the rules for adapters.
 *
 * A bundle never writes to the arrays that it was given: moving or changing an entry gives it new
 * ones. After any failure the bundle is as it was. Any number of threads may pass it as const at
 * once; any other call must have it alone. It may be released before or after its runtime.
 */
#ifndef CLPLACE_BUNDLE_H
#define CLPLACE_BUNDLE_H

#include <clplace/array.h>
#include <clplace/report.h>
#include <clplace/runtime.h>

CLPLACE_BEGIN_DECLS

/* Host memory, as a place that is reported or verified. It is no selector, nor the CPU device. */
#define CLPLACE_HOST "host"

typedef struct clplace_bundle clplace_bundle;

/* An empty bundle. Its device arrays must be this runtime's. On failure *bundle is NULL. */
CLPLACE_API clplace_status clplace_bundle_create(clplace_runtime *runtime, clplace_bundle **bundle);

/* Accepts NULL. */
CLPLACE_API void clplace_bundle_release(clplace_bundle *bundle);

/*
 * These add an entry, or replace the one of that name. The bundle takes views, so the caller may
 * release its arrays, but wrapped memory must last while an entry uses it. Streams are refused.
 */
CLPLACE_API clplace_status clplace_bundle_set(clplace_bundle *bundle, const char *name,
                                              const clplace_array *array);

/* Replicas have one type and shape. The caller vouches that their elements are equal. */
CLPLACE_API clplace_status clplace_bundle_set_replicas(clplace_bundle *bundle, const char *name,
                                                       const clplace_array *const *replicas,
                                                       size_t count);

/* Shards follow each other along `axis`, which counts from the end if negative. */
CLPLACE_API clplace_status clplace_bundle_set_shards(clplace_bundle *bundle, const char *name,
                                                     int axis, const clplace_array *const *shards,
                                                     size_t count);

/* An entry that is no array: a copy of these bytes, which every move passes by. */
CLPLACE_API clplace_status clplace_bundle_set_value(clplace_bundle *bundle, const char *name,
                                                    const void *value, size_t size);

CLPLACE_API clplace_status clplace_bundle_remove(clplace_bundle *bundle, const char *name);

CLPLACE_API size_t clplace_bundle_count(const clplace_bundle *bundle);

/* In the order in which they were added; NULL past the end. A name lasts as long as its entry. */
CLPLACE_API const char *clplace_bundle_name(const clplace_bundle *bundle, size_t index);

/* Zero is no kind. */
typedef enum clplace_entry_kind {
    CLPLACE_ENTRY_WHOLE = 1,
    CLPLACE_ENTRY_REPLICATED = 2,
    CLPLACE_ENTRY_SHARDED = 3,
    CLPLACE_ENTRY_VALUE = 4
} clplace_entry_kind;

/* Fields that do not apply to the kind are zero. */
typedef struct clplace_entry {
    size_t struct_size;
    clplace_entry_kind kind;
    clplace_type type;
    int rank;
    int axis;                        /* of the shards */
    int64_t shape[CLPLACE_MAX_RANK]; /* of the whole */
    size_t part_count;               /* 1, or that of the replicas or shards */
    const void *value;               /* lasts until the entry is replaced or removed */
    size_t value_size;
} clplace_entry;

/* Fills `size` bytes with defaults. For bindings; C and C++ call the function below. */
CLPLACE_API void clplace_entry_init(clplace_entry *entry, size_t size);

static inline clplace_entry clplace_entry_default(void)
{
    clplace_entry entry;
    clplace_entry_init(&entry, sizeof entry);
    return entry;
}

CLPLACE_API clplace_status clplace_bundle_describe(const clplace_bundle *bundle, const char *name,
                                                   clplace_entry *entry);

/*
 * A view, to release, of an entry's array or of one of its replicas or shards. It keeps those
 * elements alive whatever becomes of the entry. On failure *array is NULL.
 */
CLPLACE_API clplace_status clplace_bundle_get(const clplace_bundle *bundle, const char *name,
                                              size_t part, clplace_array **array);

/* Gives an entry one replica for each selector, placed as by clplace_array_upload(). */
CLPLACE_API clplace_status clplace_bundle_replicate(clplace_bundle *bundle, const char *name,
                                                    const char *const *devices, size_t count);

/* The same with shards of equal extent, of which the first ones take what is left over. */
CLPLACE_API clplace_status clplace_bundle_shard(clplace_bundle *bundle, const char *name, int axis,
                                                const char *const *devices, size_t count);

/*
 * Makes every array whole and puts it on one device: it gathers shards, keeps one replica, releases
 * the rest, and empties the runtime's pools. It is complete on return. If the device fails or is
 * full, the whole bundle falls back to the next, which the report tells. `device` is a selector,
 * or NULL for the runtime's. `report` may be NULL.
 */
CLPLACE_API clplace_status clplace_bundle_consolidate(clplace_bundle *bundle, const char *device,
                                                      clplace_report *report);

/* The same into host memory, where clplace_array_data() finds the elements. */
CLPLACE_API clplace_status clplace_bundle_to_host(clplace_bundle *bundle);

/* `places` is a list such as "gpu:1,host". Both strings last until the callback returns. */
typedef void (*clplace_stray_fn)(void *user, const char *name, const char *places);

/*
 * Counts the strays: entries with a part that is not on `device`, a selector or CLPLACE_HOST. A
 * device's stand-in does not count, so a bundle that fell back from "gpu" is all strays. `stray` is
 * called for each, and may be NULL. This waits for the arrays, and fails if one is invalid.
 */
CLPLACE_API clplace_status clplace_bundle_verify(const clplace_bundle *bundle, const char *device,
                                                 clplace_stray_fn stray, void *user, size_t *count);

/* `place` is a selector or CLPLACE_HOST, and lasts until the callback returns. */
typedef void (*clplace_placement_fn)(void *user, const char *place, int64_t bytes);

/* Calls `visit` once for each place that holds a part, with the sum of those parts' bytes. */
CLPLACE_API clplace_status clplace_bundle_placement(const clplace_bundle *bundle,
                                                    clplace_placement_fn visit, void *user);

/*
 * Merges the LoRA adapter in a PEFT folder: W + (alpha / r) B A, computed in float32 and rounded
 * once to W's type. The entries that it changes must be whole, and stay where they are. It fails
 * if one of them would not be finite. It is complete on return. `report` may be NULL.
 */
CLPLACE_API clplace_status clplace_bundle_attach(clplace_bundle *bundle, const char *folder,
                                                 clplace_report *report);

CLPLACE_END_DECLS

#endif
