#include "formats/gdal/sidecar_users.h"

#include "base/text.h"
#include "formats/gdal/support.h"
#include "formats/gdal/text_grid.h"
#include "message.h"

#include <dirent.h>
#include <strings.h>
#include <sys/stat.h>

const char *const cli_shared_extensions[CLI_SHARED_EXTENSION_COUNT] = {"prj", "wld", "aux", "rrd",
                                                                       "stx", "clr", "tab", "rpb"};

cli_path_text cli_with_extension(const char *path, const char *extension)
{
    cli_path_text result = {""};
    clp_text_append(result.text, sizeof result.text, "%.*s.%s", (int)cli_path_stem_length(path),
                    path, extension);
    return result;
}

cli_path_text cli_world_file_of(const char *path, bool is_long)
{
    const char *extension = cli_path_extension(path);
    char theirs[NAME_MAX + 2] = "";
    if (is_long || !*extension)
        clp_text_append(theirs, sizeof theirs, "%sw", extension);
    else
        clp_text_append(theirs, sizeof theirs, "%c%cw", *extension, strchr(extension, '\0')[-1]);
    return cli_with_extension(path, theirs);
}

/* A header makes GDAL open any file of its stem as raw cells, notes and sidecars too. */
static bool is_too_short_for_its_header(GDALDatasetH raster, const char *path)
{
    GDALDriverH driver = GDALGetDatasetDriver(raster);
    const char *compression = GDALGetMetadataItem(raster, "file_compression", "ENVI");
    struct stat facts;
    if (!(cli_gdal_is_driver(driver, "ENVI") || cli_gdal_is_driver(driver, "EHdr")) ||
        (compression && CPLAtof(compression) != 0) || stat(path, &facts) != 0)
        return false;
    GDALRasterBandH band = GDALGetRasterBand(raster, 1);
    const char *packed = GDALGetMetadataItem(band, "NBITS", "IMAGE_STRUCTURE");
    const double bits =
        packed ? CPLAtof(packed) : GDALGetDataTypeSizeBits(GDALGetRasterDataType(band));
    return (double)facts.st_size * CHAR_BIT < bits * GDALGetRasterXSize(raster) *
                                                  GDALGetRasterYSize(raster) *
                                                  GDALGetRasterCount(raster);
}

static bool lists(GDALDatasetH dataset, const char *path)
{
    char **files = GDALGetFileList(dataset);
    bool is_listed = false;
    for (char **file = files; file && *file; file++)
        is_listed = is_listed || cli_is_same_file(*file, path);
    CSLDestroy(files);
    return is_listed;
}

bool cli_is_prj(const char *path)
{
    return clp_text_matches(cli_path_extension(path), "prj");
}

bool cli_reads_prj(const char *path)
{
    return clp_text_matches(cli_path_extension(path), "shp") ||
           cli_text_kind_reads_prj(cli_text_grid_kind(path));
}

/* GDAL lists no world file that it does not need, but other programs read it. */
bool cli_uses_sidecar(const char *path, const char *sidecar)
{
    if (!cli_is_regular_file(path))
        return false;
    if (cli_is_prj(sidecar) && cli_reads_prj(path))
        return true;
    GDALDatasetH dataset = GDALOpenEx(path, GDAL_OF_RASTER | GDAL_OF_VECTOR, NULL, NULL, NULL);
    const bool is_user =
        dataset && !is_too_short_for_its_header(dataset, path) &&
        (lists(dataset, sidecar) || strcasecmp(cli_world_file_of(path, false).text, sidecar) == 0 ||
         strcasecmp(cli_world_file_of(path, true).text, sidecar) == 0);
    cli_gdal_discard(&dataset);
    return is_user;
}

/* Only a file with the sidecar's stem can use it: dem.bil or dem for dem.hdr. */
static bool may_use(const char *name, const char *sidecar)
{
    static const char *const no_datasets[] = {"hdr", "xml", "ovr", "msk",
                                              "npy", "dbf", "shx", "vrt"};
    const char *extension = cli_path_extension(name);
    const size_t stem = cli_path_stem_length(sidecar);
    return strncmp(name, sidecar, stem) == 0 && (!name[stem] || name[stem] == '.') &&
           strcmp(name, sidecar) != 0 &&
           clp_text_find(extension, no_datasets, CLP_COUNT(no_datasets)) < 0 &&
           clp_text_find(extension, cli_shared_extensions, CLP_COUNT(cli_shared_extensions)) < 0;
}

clplace_status cli_sidecar_find_user(const char *sidecar, const json_t *ignored,
                                     char user[PATH_MAX])
{
    CLP_TRY(cli_path_beside(user, sidecar, "."));
    DIR *folder = opendir(user);
    if (!folder)
        return cli_fail("cannot tell who else uses '%s': %s", sidecar, strerror(errno));
    bool is_found = false;
    for (const struct dirent *entry; !is_found && (entry = readdir(folder));)
        is_found = may_use(entry->d_name, cli_path_name(sidecar)) &&
                   !json_object_get(ignored, entry->d_name) &&
                   cli_path_beside(user, sidecar, entry->d_name) == CLPLACE_OK &&
                   cli_uses_sidecar(user, sidecar);
    (void)closedir(folder);
    if (!is_found)
        *user = '\0';
    return CLPLACE_OK;
}
