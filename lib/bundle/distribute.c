/* Distributes one entry over devices, as replicas or shards. */
#include "base/error.h"
#include "bundle/gather.h"

#include <clplace/memory.h>

typedef struct distribution {
    bool cuts;
    int axis;
    const char *const *devices;
    size_t count;
} distribution;

static clplace_status upload_part(clplace_runtime *runtime, const distribution *request,
                                  size_t index, const clplace_array *whole, clplace_array **part)
{
    const int64_t extent = whole->view.shape[request->axis];
    const int64_t shares = request->cuts ? (int64_t)request->count : 1;
    const int64_t share = request->cuts ? (int64_t)index : 0;
    const int64_t start = share * (extent / shares) + clp_min(share, extent % shares);
    const int64_t count = extent / shares + (share < extent % shares);
    clplace_array *slice = NULL;
    CLP_TRY(clplace_array_slice(whole, request->axis, start, count, 1, &slice));
    const clplace_status status =
        clplace_array_upload(runtime, request->devices[index], whole->view.type, slice, part);
    clplace_array_release(slice);
    return status == CLPLACE_OK ? clplace_array_synchronize(*part) : status;
}

static clplace_status distribute_whole(clplace_bundle *bundle, const char *name,
                                       const distribution *request, const clplace_array *whole)
{
    clplace_array **parts = clp_arrays_create(request->count);
    clplace_status status = parts ? CLPLACE_OK : clp_fail_host_memory();
    for (size_t i = 0; status == CLPLACE_OK && i < request->count; i++)
        status = clp_about_entry(name, upload_part(bundle->runtime, request, i, whole, &parts[i]));
    const clplace_array *const *made = (const clplace_array *const *)parts;
    if (status == CLPLACE_OK)
        status = request->cuts
                     ? clplace_bundle_set_shards(bundle, name, request->axis, made, request->count)
                     : clplace_bundle_set_replicas(bundle, name, made, request->count);
    clp_arrays_release(parts, request->count);
    return status;
}

static clplace_status distribute(clplace_bundle *bundle, const char *name, distribution request)
{
    clp_entry *entry = NULL;
    CLP_TRY(clp_bundle_find(bundle, name, &entry));
    if (entry->facts.kind == CLPLACE_ENTRY_VALUE)
        return clp_fail_argument("entry '%s' is not an array", name);
    if (!request.devices || request.count == 0)
        return clp_fail_argument("entry '%s' is given no devices", name);
    CLP_TRY(clp_about_entry(name, clp_axis_read(request.axis, entry->facts.rank, &request.axis)));
    clplace_array *whole = NULL;
    CLP_TRY(clp_gather(&(clp_gathering){.runtime = bundle->runtime}, entry, &whole));
    const clplace_status status = distribute_whole(bundle, name, &request, whole);
    clplace_array_release(whole);
    return status;
}

clplace_status clplace_bundle_replicate(clplace_bundle *bundle, const char *name,
                                        const char *const *devices, size_t count)
{
    return distribute(bundle, name, (distribution){false, 0, devices, count});
}

clplace_status clplace_bundle_shard(clplace_bundle *bundle, const char *name, int axis,
                                    const char *const *devices, size_t count)
{
    return distribute(bundle, name, (distribution){true, axis, devices, count});
}
