#include "bundle/entries.h"

#include "base/fork.h"
#include "base/list.h"
#include "base/names.h"
#include "base/sized.h"
#include "exec/runtime.h"

#include <stdlib.h>
#include <string.h>

static const clplace_entry blank = {.struct_size = sizeof blank};

void clplace_entry_init(clplace_entry *entry, size_t size)
{
    clp_sized_write(entry, size, &blank);
}

clplace_array **clp_arrays_create(size_t count)
{
    return (clplace_array **)calloc(count ? count : 1, sizeof(clplace_array *));
}

void clp_arrays_release(clplace_array **arrays, size_t count)
{
    for (size_t i = 0; arrays && i < count; i++)
        clplace_array_release(arrays[i]);
    free((void *)arrays);
}

static void clear_contents(const clp_entry *entry)
{
    clp_arrays_release(entry->parts, entry->facts.part_count);
    free((void *)entry->facts.value);
}

clplace_status clplace_bundle_create(clplace_runtime *runtime, clplace_bundle **bundle)
{
    if (!bundle)
        return clp_fail_argument("the place for the bundle is NULL");
    *bundle = NULL;
    if (!runtime)
        return clp_fail_argument("the runtime is NULL");
    json_t *names = json_object();
    *bundle = names ? malloc(sizeof **bundle) : NULL;
    if (!*bundle) {
        json_decref(names);
        return clp_fail_host_memory();
    }
    **bundle = (clplace_bundle){runtime, .names = names};
    clp_runtime_retain(runtime);
    return CLPLACE_OK;
}

void clplace_bundle_release(clplace_bundle *bundle)
{
    if (!bundle)
        return;
    for (size_t i = 0; i < bundle->count; i++) {
        clear_contents(&bundle->entries[i]);
        free(bundle->entries[i].name);
    }
    free(bundle->entries);
    json_decref(bundle->names);
    if (!clp_is_forked())
        clp_runtime_unref(bundle->runtime);
    free(bundle);
}

clplace_status clp_bundle_check(const clplace_bundle *bundle)
{
    return bundle ? CLPLACE_OK : clp_fail_argument("the bundle is NULL");
}

static clplace_status check_name(const clplace_bundle *bundle, const char *name)
{
    CLP_TRY(clp_bundle_check(bundle));
    return name ? CLPLACE_OK : clp_fail_argument("the entry's name is NULL");
}

clplace_status clp_bundle_find(const clplace_bundle *bundle, const char *name, clp_entry **entry)
{
    CLP_TRY(check_name(bundle, name));
    size_t index;
    if (!clp_names_find(bundle->names, name, &index))
        return clp_fail_argument("the bundle has no entry '%s'", name);
    *entry = &bundle->entries[index];
    return CLPLACE_OK;
}

clplace_status clp_about_entry(const char *name, clplace_status status)
{
    if (status != CLPLACE_OK)
        clp_error_prefix("entry '%s'", name);
    return status;
}

static clplace_status append(clplace_bundle *bundle, const char *name, size_t *index)
{
    clp_entry *entries =
        clp_list_grow(bundle->entries, sizeof *entries, bundle->count, &bundle->capacity);
    if (!entries)
        return clp_fail_host_memory();
    bundle->entries = entries;
    char *copy = strdup(name);
    if (!copy || clp_names_set(bundle->names, name, bundle->count) != CLPLACE_OK) {
        free(copy);
        return clp_fail_host_memory();
    }
    *index = bundle->count++;
    bundle->entries[*index] = (clp_entry){.name = copy};
    return CLPLACE_OK;
}

/* Takes ownership of `contents`, and stores them only if `status` is CLPLACE_OK. */
static clplace_status store(clplace_bundle *bundle, const char *name, clp_entry contents,
                            clplace_status status)
{
    size_t index = 0;
    if (status == CLPLACE_OK && !clp_names_find(bundle->names, name, &index))
        status = append(bundle, name, &index);
    if (status != CLPLACE_OK) {
        clear_contents(&contents);
        return clp_about_entry(name, status);
    }
    clp_entry *entry = &bundle->entries[index];
    clear_contents(entry);
    contents.name = entry->name;
    *entry = contents;
    return CLPLACE_OK;
}

static clplace_status check_part(const clplace_bundle *bundle, const clplace_array *part)
{
    if (!part || part->view.stream)
        return clp_fail_argument("an array is %s", part ? "a stream, which has no place" : "NULL");
    if (part->view.storage && part->runtime != bundle->runtime)
        return clp_fail_argument("an array belongs to another runtime than the bundle");
    return CLPLACE_OK;
}

/* Checks a part against the first, and lengthens the whole by a shard. */
static clplace_status add_part(clplace_entry *facts, const clp_view *first, const clp_view *part)
{
    const bool is_shard = facts->kind == CLPLACE_ENTRY_SHARDED;
    bool fits = part->type == first->type && part->rank == first->rank;
    for (int axis = 0; fits && axis < part->rank; axis++)
        fits = part->shape[axis] == first->shape[axis] || (is_shard && axis == facts->axis);
    if (!fits) {
        char texts[2][CLP_SHAPE_TEXT_SIZE];
        return clp_fail_argument(
            "a %s is %s %s, but the first is %s %s", is_shard ? "shard" : "replica",
            clplace_type_name(part->type), clp_shape_text(texts[0], part->rank, part->shape),
            clplace_type_name(first->type), clp_shape_text(texts[1], first->rank, first->shape));
    }
    facts->shape[facts->axis] += is_shard ? part->shape[facts->axis] : 0;
    clp_view whole;
    return clp_array_layout(facts->type, facts->rank, facts->shape, NULL, &whole);
}

static clplace_status take_parts(const clplace_bundle *bundle, clp_entry *entry,
                                 const clplace_array *const *parts, size_t count)
{
    if (!parts || count == 0)
        return clp_fail_argument("it is given no arrays");
    for (size_t i = 0; i < count; i++)
        CLP_TRY(check_part(bundle, parts[i]));
    const clp_view *first = &parts[0]->view;
    clplace_entry *facts = &entry->facts;
    facts->type = first->type;
    facts->rank = first->rank;
    memcpy(facts->shape, first->shape, (size_t)first->rank * sizeof *first->shape);
    CLP_TRY(clp_axis_read(facts->axis, first->rank, &facts->axis));
    for (size_t i = 1; i < count; i++)
        CLP_TRY(add_part(facts, first, &parts[i]->view));
    entry->parts = clp_arrays_create(count);
    if (!entry->parts)
        return clp_fail_host_memory();
    facts->part_count = count;
    for (size_t i = 0; i < count; i++)
        CLP_TRY(clp_array_create(parts[i], &entry->parts[i]));
    return CLPLACE_OK;
}

static clplace_status set_parts(clplace_bundle *bundle, const char *name, clplace_entry_kind kind,
                                int axis, const clplace_array *const *parts, size_t count)
{
    CLP_TRY(check_name(bundle, name));
    clp_entry contents = {.facts = {sizeof blank, .kind = kind, .axis = axis}};
    const clplace_status status = take_parts(bundle, &contents, parts, count);
    return store(bundle, name, contents, status);
}

clplace_status clplace_bundle_set(clplace_bundle *bundle, const char *name,
                                  const clplace_array *array)
{
    return set_parts(bundle, name, CLPLACE_ENTRY_WHOLE, 0, &array, 1);
}

clplace_status clplace_bundle_set_replicas(clplace_bundle *bundle, const char *name,
                                           const clplace_array *const *replicas, size_t count)
{
    return set_parts(bundle, name, CLPLACE_ENTRY_REPLICATED, 0, replicas, count);
}

clplace_status clplace_bundle_set_shards(clplace_bundle *bundle, const char *name, int axis,
                                         const clplace_array *const *shards, size_t count)
{
    return set_parts(bundle, name, CLPLACE_ENTRY_SHARDED, axis, shards, count);
}

clplace_status clplace_bundle_set_value(clplace_bundle *bundle, const char *name, const void *value,
                                        size_t size)
{
    CLP_TRY(check_name(bundle, name));
    if (!value && size > 0)
        return clp_about_entry(name, clp_fail_argument("its value is NULL"));
    void *copy = malloc(size ? size : 1);
    if (copy && size > 0)
        memcpy(copy, value, size);
    const clp_entry contents = {
        .facts = {sizeof blank, CLPLACE_ENTRY_VALUE, .value = copy, .value_size = size}};
    return store(bundle, name, contents, copy ? CLPLACE_OK : clp_fail_host_memory());
}

clplace_status clplace_bundle_remove(clplace_bundle *bundle, const char *name)
{
    clp_entry *entry = NULL;
    CLP_TRY(clp_bundle_find(bundle, name, &entry));
    (void)json_object_del(bundle->names, name);
    clear_contents(entry);
    free(entry->name);
    for (bundle->count--; entry < bundle->entries + bundle->count; entry++) {
        *entry = entry[1];
        (void)json_integer_set(json_object_get(bundle->names, entry->name),
                               entry - bundle->entries);
    }
    return CLPLACE_OK;
}

size_t clplace_bundle_count(const clplace_bundle *bundle)
{
    return bundle->count;
}

const char *clplace_bundle_name(const clplace_bundle *bundle, size_t index)
{
    return index < bundle->count ? bundle->entries[index].name : NULL;
}

clplace_status clplace_bundle_describe(const clplace_bundle *bundle, const char *name,
                                       clplace_entry *entry)
{
    if (!entry)
        return clp_fail_argument("the place for the description is NULL");
    CLP_TRY(clp_sized_check(entry, CLP_SIZE_THROUGH(clplace_entry, value_size), "clplace_entry"));
    clp_entry *found = NULL;
    CLP_TRY(clp_bundle_find(bundle, name, &found));
    clp_sized_write(entry, entry->struct_size, &found->facts);
    return CLPLACE_OK;
}

clplace_status clplace_bundle_get(const clplace_bundle *bundle, const char *name, size_t part,
                                  clplace_array **array)
{
    clp_entry *entry = NULL;
    CLP_TRY(clp_array_begin(array));
    CLP_TRY(clp_bundle_find(bundle, name, &entry));
    if (part >= entry->facts.part_count)
        return clp_fail_argument("entry '%s' has no part %zu: it has %zu arrays", name, part,
                                 entry->facts.part_count);
    return clp_array_create(entry->parts[part], array);
}

static void make_whole(clp_entry *entry, clplace_array *array)
{
    for (size_t i = 0; i < entry->facts.part_count; i++)
        clplace_array_release(entry->parts[i]);
    entry->parts[0] = array;
    entry->facts.kind = CLPLACE_ENTRY_WHOLE;
    entry->facts.axis = 0;
    entry->facts.part_count = 1;
}

clplace_status clp_bundle_commit(clplace_bundle *bundle, clplace_array **made,
                                 clplace_status status)
{
    for (size_t i = 0; status == CLPLACE_OK && i < bundle->count; i++) {
        if (made[i])
            make_whole(&bundle->entries[i], made[i]);
        made[i] = NULL;
    }
    clp_arrays_release(made, bundle->count);
    return status;
}
