#include "formats/gdal/archive.h"

#include "base/text.h"
#include "formats/gdal/support.h"
#include "formats/gdal/text_grid.h"
#include "message.h"

static bool is_raster(const char *name)
{
    return cli_text_grid_kind(name) != CLI_TEXT_NONE ||
           GDALIdentifyDriverEx(name, GDAL_OF_RASTER, NULL, NULL) != NULL;
}

/* A preview or an index is opened too, but is seldom the largest member. */
static void find_largest_raster(const char *root, char **members, char found[PATH_MAX])
{
    GIntBig largest = 0;
    for (char **member = members; *member; member++) {
        char name[PATH_MAX] = "";
        clp_text_append(name, sizeof name, "%s/%s", root, *member);
        VSIStatBufL facts;
        if (VSIStatL(name, &facts) == 0 && facts.st_size > largest && is_raster(name)) {
            largest = facts.st_size;
            memcpy(found, name, sizeof name);
        }
    }
}

/* Returns whether the archive has members. `found` stays empty if none is a raster. */
static bool search(const char *prefix, const char *path, char found[PATH_MAX])
{
    char root[PATH_MAX] = "";
    clp_text_append(root, sizeof root, "%s%s", prefix, path);
    char **members = VSIReadDirRecursive(root);
    const bool has_members = CSLCount(members) > 0;
    if (has_members)
        find_largest_raster(root, members, found);
    CSLDestroy(members);
    return has_members;
}

clplace_status cli_gdal_refuse_archive(const char *path)
{
    char found[PATH_MAX] = "";
    CPLPushErrorHandler(CPLQuietErrorHandler);
    const bool is_archive = search("/vsizip/", path, found) || search("/vsitar/", path, found);
    if (!is_archive && clp_text_matches(cli_path_extension(path), "gz") &&
        !STARTS_WITH(path, "/vsigzip/"))
        clp_text_append(found, sizeof found, "/vsigzip/%s", path);
    const bool has_raster = *found && is_raster(found);
    CPLPopErrorHandler();
    if (has_raster)
        return cli_fail("it is an archive; name a raster in it, as in '%s'", found);
    return is_archive ? cli_fail("it is an archive of no raster that GDAL knows") : CLPLACE_OK;
}
