#include "folder/context_stamp.h"

#include "base/error.h"
#include "formats/identity.h"
#include "formats/record.h"

static clplace_status add_raster(clp_digest *stamp, const char *path, json_t *known)
{
    if (!json_object_get(known, path)) {
        cli_identity identity;
        clplace_status status = cli_identity_open(&identity, path, CLI_RECORD_VERSION);
        if (status == CLPLACE_OK &&
            json_object_set_new_nocheck(known, path, json_string(identity.stamp.hex)) != 0)
            status = clp_fail_host_memory();
        cli_identity_clear(&identity);
        CLP_TRY(status);
    }
    cli_digest_extend(stamp, json_string_value(json_object_get(known, path)));
    return CLPLACE_OK;
}

static clplace_status stamp_neighbours(const cli_neighbours *neighbours, const cli_halo *halo,
                                       json_t *known, clp_digest *stamp)
{
    const cli_survey_place *place = &neighbours->place;
    const cli_halo_parts around = cli_halo_around(halo, place->area, place->shape);
    cli_digest_extend(stamp, clplace_type_name(place->type));
    for (int i = 0; i < around.count; i++)
        cli_digest_extend_area(stamp, around.parts[i], place->area);
    for (size_t i = 0; i < neighbours->count; i++) {
        if (!cli_parts_meet(&around, neighbours->tiles[i].area))
            continue;
        cli_digest_extend_area(stamp, neighbours->tiles[i].area, place->area);
        CLP_TRY(add_raster(stamp, neighbours->tiles[i].path, known));
    }
    return CLPLACE_OK;
}

/* The tile that is the input is listed too, so the list is empty only if the mosaic has none. */
static clplace_status list_tiles(const cli_context *context, const cli_halo *halo, json_t *paths)
{
    cli_source *mosaic = context->mosaic;
    const cli_halo_parts around = cli_halo_around(halo, context->place, mosaic->raster.shape);
    CLP_TRY(mosaic->format->list_tiles(mosaic, context->place, paths));
    for (int i = 0; i < around.count; i++)
        CLP_TRY(mosaic->format->list_tiles(mosaic, around.parts[i], paths));
    return CLPLACE_OK;
}

static clplace_status stamp_tiles(const char *mosaic, json_t *paths, json_t *known,
                                  clp_digest *stamp)
{
    if (json_object_size(paths) == 0 || !cli_is_regular_file(mosaic))
        return add_raster(stamp, mosaic, known);
    if (json_object_get(paths, ""))
        return CLPLACE_OK;
    cli_digest_extend_stamp(stamp, mosaic);
    for (void *at = json_object_iter(paths); at; at = json_object_iter_next(paths, at))
        CLP_TRY(add_raster(stamp, json_object_iter_key(at), known));
    return CLPLACE_OK;
}

clplace_status cli_context_stamp(cli_filter_input *input, const cli_filter_request *request,
                                 const cli_halo *halo, json_t *known, clp_digest *stamp)
{
    *stamp = (clp_digest){""};
    if (input->neighbours)
        return stamp_neighbours(input->neighbours, halo, known, stamp);
    CLP_TRY(cli_filter_input_open(input, request));
    json_t *paths = json_object();
    clplace_status status =
        paths ? list_tiles(&input->context, halo, paths) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = stamp_tiles(request->context, paths, known, stamp);
    json_decref(paths);
    return status;
}
