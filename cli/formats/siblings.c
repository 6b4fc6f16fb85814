#include "formats/siblings.h"

#include "formats/identity.h"
#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/ground.h"
#include "formats/gdal/sidecar_users.h"
#endif

#include <strings.h>
#include <unistd.h>

#define ADVICE "give one of them another name"

clplace_status cli_siblings_check_paths(const char *path, const char *other)
{
    const bool has_same_name = strcmp(cli_path_name(path), cli_path_name(other)) == 0;
    if ((has_same_name && cli_is_in_same_folder(path, other)) || cli_is_same_file(path, other))
        return clp_fail_argument("it is the same file as the output '%s'; " ADVICE, other);
    return CLPLACE_OK;
}

/* Drivers spell one coordinate system in several ways. */
static bool say_the_same(const char *a, const char *b)
{
#ifdef CLI_HAS_GDAL
    if (cli_is_prj(a) && cli_gdal_are_same_prj(a, b))
        return true;
#endif
    return cli_have_same_bytes(a, b);
}

static clplace_status check_pair(const cli_staging *ours, const char *name,
                                 const cli_staging *theirs, const char *other_name)
{
    char paths[2][PATH_MAX];
    CLP_TRY(cli_path_join(paths[0], ours->folder, name));
    CLP_TRY(cli_path_join(paths[1], theirs->folder, other_name));
    if (say_the_same(paths[0], paths[1]))
        return CLPLACE_OK;
    return cli_fail("its sidecar '%s' would be that of the output '%s' too; " ADVICE, name,
                    theirs->destination);
}

static clplace_status fail_is_sidecar(const cli_staging *other)
{
    return cli_fail("the output '%s' has the name of one of its sidecars; " ADVICE,
                    other->destination);
}

/* Letter case does not count, because GDAL ignores it when it looks for a sidecar. */
static clplace_status check_sidecar(const cli_staging *staging, const char *name,
                                    const cli_sibling *other)
{
    if (strcasecmp(name, other->staging->name) == 0)
        return fail_is_sidecar(other->staging);
    json_t *names = other->sidecars;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at)) {
        if (strcasecmp(name, json_object_iter_key(at)) == 0)
            CLP_TRY(check_pair(staging, name, other->staging, json_object_iter_key(at)));
    }
    return CLPLACE_OK;
}

clplace_status cli_siblings_check_sidecars(const cli_sibling *output, const cli_sibling *other)
{
    if (!cli_is_in_same_folder(output->staging->destination, other->staging->destination))
        return CLPLACE_OK;
    json_t *names = output->sidecars;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        CLP_TRY(check_sidecar(output->staging, json_object_iter_key(at), other));
    return CLPLACE_OK;
}

static clplace_status leave_to(const cli_staging *other, cli_staging *staging, const char *name)
{
    char ours[PATH_MAX];
    char theirs[PATH_MAX];
    CLP_TRY(cli_path_join(ours, staging->folder, name));
    CLP_TRY(cli_path_join(theirs, other->folder, name));
    (void)json_object_del(staging->retired, name);
    if (access(theirs, F_OK) == 0 && unlink(ours) != 0 && errno != ENOENT)
        return cli_fail_errno();
    return CLPLACE_OK;
}

clplace_status cli_siblings_share(const cli_sibling *output, const cli_sibling *other)
{
    if (!cli_is_in_same_folder(output->staging->destination, other->staging->destination))
        return CLPLACE_OK;
    if (json_object_get(output->staging->retired, other->staging->name))
        return fail_is_sidecar(other->staging);
    json_t *names = other->sidecars;
    for (void *at = json_object_iter(names); at; at = json_object_iter_next(names, at))
        CLP_TRY(leave_to(other->staging, output->staging, json_object_iter_key(at)));
    return CLPLACE_OK;
}
