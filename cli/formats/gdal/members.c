#include "formats/gdal/members.h"

#include "base/text.h"
#include "formats/gdal/vrt.h"

#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_NESTING = 32 /* a VRT can name itself by ever longer paths */
};

static clplace_status add(json_t *members, const char *path)
{
    const bool is_added = json_object_set_new_nocheck(members, path, json_null()) == 0;
    return is_added ? CLPLACE_OK : clp_fail_host_memory();
}

/* GDAL cannot open some ASCII grids until they are cleaned, so their sidecars are listed here. */
static clplace_status add_grid_sidecars(json_t *members, const char *path)
{
    static const struct {
        const char *suffix;
        bool follows_stem;
    } sidecars[] = {{".prj", true}, {".PRJ", true}, {".aux.xml", false}, {".msk", false}};
    for (size_t i = 0; i < CLP_COUNT(sidecars); i++) {
        const size_t length = sidecars[i].follows_stem ? cli_path_stem_length(path) : strlen(path);
        char name[PATH_MAX] = "";
        clp_text_append(name, sizeof name, "%.*s%s", (int)length, path, sidecars[i].suffix);
        if (access(name, F_OK) == 0)
            CLP_TRY(add(members, name));
    }
    return CLPLACE_OK;
}

static clplace_status add_unlisted(json_t *members, GDALDatasetH raster)
{
    cli_vrt vrt;
    clplace_status status = cli_vrt_read(raster, &vrt);
    for (void *at = json_object_iter(vrt.paths); at && status == CLPLACE_OK;
         at = json_object_iter_next(vrt.paths, at)) {
        const char *path = json_object_iter_key(at);
        if (json_is_true(json_object_iter_value(at)) && !json_object_get(members, path) &&
            json_object_set_new_nocheck(members, path, json_true()) != 0)
            status = clp_fail_host_memory();
    }
    cli_vrt_clear(&vrt);
    return status;
}

static bool is_vrt(const char *path)
{
    return cli_may_be_vrt(path) && cli_gdal_is_driver(GDALIdentifyDriver(path, NULL), "VRT");
}

static clplace_status add_members(json_t *members, const char *path, bool opens_tiles, int depth)
{
    struct stat facts;
    if (depth > MAX_NESTING ||
        (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode)))
        return CLPLACE_OK;
    GDALDatasetH raster = GDALOpenEx(path, GDAL_OF_RASTER, NULL, NULL, NULL);
    if (!raster)
        return add_grid_sidecars(members, path);
    const bool is_mosaic = cli_gdal_is_driver(GDALGetDatasetDriver(raster), "VRT");
    char **files = GDALGetFileList(raster);
    clplace_status status = CLPLACE_OK;
    for (char **file = files; file && *file && status == CLPLACE_OK; file++) {
        const char *extension = cli_path_extension(*file);
        /*
         * Overviews are left out, because they are never read and may be added or removed at any
         * time.
         */
        if (json_object_get(members, *file) || (opens_tiles && clp_text_matches(extension, "ovr")))
            continue;
        status = add(members, *file);
        if (status == CLPLACE_OK && ((is_mosaic && opens_tiles) || is_vrt(*file)))
            status = add_members(members, *file, opens_tiles, depth + 1);
    }
    CSLDestroy(files);
    if (status == CLPLACE_OK)
        status = add_unlisted(members, raster);
    cli_gdal_discard(&raster);
    return status;
}

clplace_status cli_gdal_add_members(json_t *members, const char *path, bool opens_tiles)
{
    cli_gdal_start();
    CPLPushErrorHandler(CPLQuietErrorHandler); /* reading it will say what is wrong */
    const clplace_status status = add_members(members, path, opens_tiles, 0);
    CPLPopErrorHandler();
    return status;
}

cli_member_stamp cli_gdal_member_stamp(const char *path)
{
    cli_member_stamp stamp = {""};
    VSIStatBufL facts;
    CPLPushErrorHandler(CPLQuietErrorHandler);
    if (VSIStatL(path, &facts) == 0)
        clp_text_append(stamp.text, sizeof stamp.text, "%jd %jd", (intmax_t)facts.st_size,
                        (intmax_t)facts.st_mtime);
    CPLPopErrorHandler();
    return stamp;
}

static ssize_t read_member(void *file, char *bytes, size_t size)
{
    const size_t count = VSIFReadL(bytes, 1, size, file);
    cli_gdal_forget_errors(); /* filtering it will say what is wrong */
    return (ssize_t)count;
}

static int close_member(void *file)
{
    return VSIFCloseL(file);
}

FILE *cli_gdal_member_open(const char *path)
{
    VSILFILE *member = VSIFOpenL(path, "rb");
    cli_gdal_forget_errors();
    const cookie_io_functions_t functions = {.read = read_member, .close = close_member};
    FILE *file = member ? fopencookie(member, "r", functions) : NULL;
    if (member && !file)
        (void)VSIFCloseL(member);
    return file;
}
