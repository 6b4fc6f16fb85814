#include "formats/gdal/sidecars.h"

#include "base/text.h"
#include "formats/gdal/ground.h"
#include "formats/gdal/sidecar_users.h"
#include "formats/gdal/support.h"
#include "formats/identity.h"
#include "message.h"

#include <ctype.h>
#include <strings.h>
#include <unistd.h>

#define ADVICE "give the output another name"

/* These suffixes follow the output's whole name, as in dem.tif.aux.xml. */
static const char *const own_suffixes[] = {".aux.xml", ".aux",     ".ovr",        ".ovr.aux.xml",
                                           ".msk",     ".msk.ovr", ".msk.aux.xml"};

/* An output with the sidecars that it replaces. */
typedef struct replacement {
    cli_staging *staging;
    cli_protection *inputs;
    json_t *staged;   /* the names of its new sidecars */
    json_t *replaced; /* those, its own name, and that of its world file */
} replacement;

/* Gives "the input", "the context" or "'dem.shp'"; empty if only the output can be using it. */
static clplace_status find_owner(const replacement *output, const char *sidecar,
                                 cli_path_text *owner)
{
    const char *input;
    char user[PATH_MAX];
    *owner = (cli_path_text){""};
    CLP_TRY(cli_protection_find(output->inputs, sidecar, &input));
    if (input) {
        clp_text_append(owner->text, sizeof owner->text, "%s", input);
        return CLPLACE_OK;
    }
    /* A sidecar that starts with the output's whole name serves no other file. */
    const size_t length = strlen(output->staging->name);
    const char *name = cli_path_name(sidecar);
    if (strncmp(name, output->staging->name, length) == 0 && name[length] == '.')
        return CLPLACE_OK;
    CLP_TRY(cli_sidecar_find_user(sidecar, output->replaced, user));
    if (*user)
        clp_text_append(owner->text, sizeof owner->text, "'%s'", user);
    return CLPLACE_OK;
}

static clplace_status fail_owned(const char *sidecar, const cli_path_text *owner)
{
    return cli_fail("its sidecar '%s' belongs to %s; " ADVICE, sidecar, owner->text);
}

/* `other` is not replaced by the new sidecar `staged`, but GDAL could read it in its place. */
static clplace_status check_rival(const replacement *output, const char *staged, const char *other)
{
    if (!cli_is_regular_file(other) || cli_have_same_bytes(staged, other))
        return CLPLACE_OK;
    cli_path_text owner;
    CLP_TRY(find_owner(output, other, &owner));
    if (*owner.text)
        return cli_is_prj(other) && cli_gdal_are_same_prj(staged, other)
                   ? CLPLACE_OK
                   : fail_owned(other, &owner);
    if (!output->staging->may_overwrite)
        return cli_fail("its sidecar '%s' exists; give --overwrite to replace it", other);
    return cli_staging_retire(output->staging, other);
}

/* GDAL prefers dem.bil.hdr to dem.hdr. It ignores letter case, if the folder is small enough. */
static clplace_status check_rivals(const replacement *output, const char *staged, const char *final)
{
    enum {
        MOST_LISTED = 1000
    };
    const char *name = cli_path_name(final);
    cli_path_text path = cli_with_extension(final, cli_path_extension(final));
    for (char *letter = path.text + cli_path_stem_length(final); *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    if (!cli_is_same_file(path.text, final))
        CLP_TRY(check_rival(output, staged, path.text));
    path = (cli_path_text){""};
    clp_text_append(path.text, sizeof path.text, "%s.hdr", output->staging->destination);
    if (clp_text_matches(cli_path_extension(name), "hdr") && strcmp(path.text, final) != 0)
        CLP_TRY(check_rival(output, staged, path.text));

    CLP_TRY(cli_path_beside(path.text, final, "."));
    char **names = VSIReadDirEx(path.text, MOST_LISTED);
    clplace_status status = CLPLACE_OK;
    for (char **other = names; other && *other && status == CLPLACE_OK; other++) {
        if (strcasecmp(*other, name) == 0 &&
            cli_path_beside(path.text, final, *other) == CLPLACE_OK &&
            !cli_is_same_file(path.text, final))
            status = check_rival(output, staged, path.text);
    }
    CSLDestroy(names);
    return status;
}

/* A new .prj would give its coordinate system to a grid or a shapefile that has none. */
static clplace_status check_unclaimed(const replacement *output, const char *final)
{
    static const char *const extensions[] = {"shp", "asc", "txt", "grd"};
    for (size_t i = 0; cli_is_prj(final) && i < CLP_COUNT(extensions); i++) {
        const cli_path_text other = cli_with_extension(final, extensions[i]);
        if (!json_object_get(output->replaced, cli_path_name(other.text)) &&
            access(cli_with_extension(final, "PRJ").text, F_OK) != 0 &&
            cli_is_regular_file(other.text) && cli_reads_prj(other.text))
            return cli_fail("its sidecar '%s' would be read as that of '%s'; " ADVICE, final,
                            other.text);
    }
    return CLPLACE_OK;
}

/* A sidecar that is there already, and says the same, is shared and left as it is. */
static clplace_status check_new_sidecar(const replacement *output, const char *name)
{
    char staged[PATH_MAX];
    char final[PATH_MAX];
    CLP_TRY(cli_path_join(staged, output->staging->folder, name));
    CLP_TRY(cli_path_beside(final, output->staging->destination, name));
    if (*name != '.') /* only a record is hidden, and GDAL does not read that */
        CLP_TRY(check_rivals(output, staged, final));
    if (!cli_is_regular_file(final))
        return check_unclaimed(output, final);
    if (json_object_get(output->staging->retired, name))
        return CLPLACE_OK;
    cli_path_text owner = {""};
    if (!cli_have_same_bytes(staged, final)) {
        CLP_TRY(find_owner(output, final, &owner));
        if (!*owner.text)
            return CLPLACE_OK;
        if (!cli_is_prj(final) || !cli_gdal_are_same_prj(staged, final))
            return fail_owned(final, &owner);
    }
    return unlink(staged) == 0 ? CLPLACE_OK : cli_fail_errno();
}

/* The output has a sidecar of this name, either a new one or the one that is there. */
static bool is_needed(const replacement *output, const char *path)
{
    return json_object_get(output->staged, cli_path_name(path)) != NULL;
}

/*
 * A sidecar with the output's whole name is always retired, because GDAL would read it as a part of
 * the output.
 */
static clplace_status retire_own(const replacement *output, const char *suffix)
{
    cli_path_text path = {""};
    char staged[PATH_MAX];
    const char *owner;
    clp_text_append(path.text, sizeof path.text, "%s%s", output->staging->destination, suffix);
    CLP_TRY(cli_path_join(staged, output->staging->folder, cli_path_name(path.text)));
    if (access(path.text, F_OK) != 0 || (is_needed(output, path.text) && access(staged, F_OK) != 0))
        return CLPLACE_OK;
    CLP_TRY(cli_protection_find(output->inputs, path.text, &owner));
    if (owner)
        return cli_fail("'%s' belongs to %s, and would be read as its sidecar; " ADVICE, path.text,
                        owner);
    return cli_staging_retire(output->staging, path.text);
}

static clplace_status retire_unless_shared(const replacement *output, const char *path)
{
    cli_path_text owner;
    if (access(path, F_OK) != 0 || is_needed(output, path))
        return CLPLACE_OK;
    CLP_TRY(find_owner(output, path, &owner));
    return *owner.text ? CLPLACE_OK : cli_staging_retire(output->staging, path);
}

static clplace_status settle(const replacement *output)
{
    const char *destination = output->staging->destination;
    for (void *at = json_object_iter(output->staged); at;
         at = json_object_iter_next(output->staged, at))
        CLP_TRY(check_new_sidecar(output, json_object_iter_key(at)));
    for (size_t i = 0; i < CLP_COUNT(own_suffixes); i++)
        CLP_TRY(retire_own(output, own_suffixes[i]));
    if (!output->staging->is_replacing)
        return CLPLACE_OK;
    for (size_t i = 0; i < CLP_COUNT(cli_shared_extensions); i++) {
        const cli_path_text path = cli_with_extension(destination, cli_shared_extensions[i]);
        if (access(path.text, F_OK) == 0 && cli_uses_sidecar(destination, path.text))
            CLP_TRY(retire_unless_shared(output, path.text));
    }
    CLP_TRY(retire_unless_shared(output, cli_world_file_of(destination, false).text));
    return retire_unless_shared(output, cli_world_file_of(destination, true).text);
}

static clplace_status list_names(replacement *output)
{
    const char *name = output->staging->name;
    CLP_TRY(cli_staging_sidecars(output->staging, &output->staged));
    output->replaced = json_copy(output->staged);
    if (json_object_set_new_nocheck(output->replaced, name, json_null()) != 0 ||
        json_object_set_new_nocheck(output->replaced, cli_world_file_of(name, false).text,
                                    json_null()) != 0)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

clplace_status cli_gdal_settle_sidecars(cli_staging *staging, cli_protection *inputs)
{
    replacement output = {.staging = staging, .inputs = inputs};
    clplace_status status = list_names(&output);
    CPLPushErrorHandler(CPLQuietErrorHandler); /* most files around it are no rasters */
    if (status == CLPLACE_OK)
        status = settle(&output);
    CPLPopErrorHandler();
    json_decref(output.staged);
    json_decref(output.replaced);
    return status;
}
