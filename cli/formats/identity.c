#include "formats/identity.h"

#include "base/text.h"
#include "formats/paths.h"
#include "message.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/members.h"
#endif

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static clp_digest spell(XXH128_hash_t hash)
{
    clp_digest digest = {""};
    clp_text_append(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, hash.high64,
                    hash.low64);
    return digest;
}

static clplace_status digest_stream(FILE *file, XXH3_state_t *state, clp_digest *digest)
{
    if (!state || XXH3_128bits_reset(state) != XXH_OK)
        return clp_fail_host_memory();
    char block[1 << 16];
    while (!feof(file) && !ferror(file))
        (void)XXH3_128bits_update(state, block, fread(block, 1, sizeof block, file));
    *digest = spell(XXH3_128bits_digest(state));
    return ferror(file) ? cli_fail_errno() : CLPLACE_OK;
}

/* Closes the file. */
static clplace_status digest_and_close(FILE *file, clp_digest *digest)
{
    XXH3_state_t *state = XXH3_createState();
    const clplace_status status = digest_stream(file, state, digest);
    (void)XXH3_freeState(state);
    (void)fclose(file);
    return status;
}

clplace_status cli_digest_file(const char *path, clp_digest *digest)
{
    FILE *file = fopen(path, "rbe");
    return file ? digest_and_close(file, digest) : cli_fail_errno();
}

void cli_digest_extend(clp_digest *chain, const char *part)
{
    const char *const parts[] = {chain->hex, part};
    *chain = clp_digest_of(parts, CLP_COUNT(parts));
}

void cli_digest_extend_area(clp_digest *chain, cli_rectangle area, cli_rectangle tile)
{
    char text[128] = "";
    clp_text_append(text, sizeof text, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                    area.top - tile.top, area.left - tile.left, area.bottom - tile.top,
                    area.right - tile.left);
    cli_digest_extend(chain, text);
}

bool cli_json_has_digest(const json_t *object, const char *key, const clp_digest *digest)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text && *text && strcmp(text, digest->hex) == 0;
}

/* A file on a server would be costly to read twice. It is known by its name, size and time. */
static void extend_by_name(clp_digest *chain, const char *path)
{
    cli_digest_extend(chain, path);
#ifdef CLI_HAS_GDAL
    cli_digest_extend(chain, cli_gdal_member_stamp(path).text);
#endif
}

/* The time of the last change of status catches a rewrite that has put the old time back. */
void cli_digest_extend_stamp(clp_digest *stamp, const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0) {
        extend_by_name(stamp, path);
        return;
    }
    char text[128] = "";
    clp_text_append(text, sizeof text, "%ju %jd %jd.%ld %jd.%ld", (uintmax_t)facts.st_ino,
                    (intmax_t)facts.st_size, (intmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec,
                    (intmax_t)facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
    cli_digest_extend(stamp, text);
}

/* Finds the local archive that `path` names a member of. */
static bool find_archive(const char *path, char archive[PATH_MAX])
{
    *archive = '\0';
    if (strncmp(path, "/vsi", strlen("/vsi")) == 0 && access(path, F_OK) != 0)
        cli_path_find_local_file(archive, "", path);
    return *archive;
}

/* NULL if `path` is no member of a local archive that can be read. */
static FILE *open_archived(const char *path)
{
    char archive[PATH_MAX];
    if (!find_archive(path, archive))
        return NULL;
#ifdef CLI_HAS_GDAL
    return cli_gdal_member_open(path);
#else
    return NULL;
#endif
}

static clplace_status extend_contents(clp_digest *contents, const char *path, int version)
{
    FILE *archived = version > 1 ? open_archived(path) : NULL;
    if (!archived && !cli_is_regular_file(path)) {
        if (access(path, F_OK) != 0)
            extend_by_name(contents, path);
        return CLPLACE_OK;
    }
    clp_digest digest;
    if ((archived ? digest_and_close(archived, &digest) : cli_digest_file(path, &digest)) !=
        CLPLACE_OK)
        return cli_fail("cannot read '%s': %s", path, clplace_error_message());
    cli_digest_extend(contents, digest.hex);
    return CLPLACE_OK;
}

static bool counts(const cli_identity *identity, void *member)
{
    return identity->version > 1 || json_is_null(json_object_iter_value(member));
}

clplace_status cli_identity_open(cli_identity *identity, const char *path, int version)
{
    *identity = (cli_identity){.members = json_object(), .version = version};
    if (json_object_set_new_nocheck(identity->members, path, json_null()) != 0)
        return clp_fail_host_memory();
#ifdef CLI_HAS_GDAL
    CLP_TRY(cli_gdal_add_members(identity->members, path, true));
#endif
    for (void *at = json_object_iter(identity->members); at;
         at = json_object_iter_next(identity->members, at)) {
        char archive[PATH_MAX];
        if (counts(identity, at))
            cli_digest_extend_stamp(&identity->stamp, json_object_iter_key(at));
        if (version > 1 && find_archive(json_object_iter_key(at), archive))
            cli_digest_extend_stamp(&identity->stamp, archive);
    }
    return CLPLACE_OK;
}

void cli_identity_clear(cli_identity *identity)
{
    json_decref(identity->members);
    *identity = (cli_identity){0};
}

clplace_status cli_identity_read(cli_identity *identity)
{
    if (*identity->contents.hex)
        return CLPLACE_OK;
    clp_digest contents = {""};
    for (void *at = json_object_iter(identity->members); at;
         at = json_object_iter_next(identity->members, at)) {
        if (counts(identity, at))
            CLP_TRY(extend_contents(&contents, json_object_iter_key(at), identity->version));
    }
    identity->contents = contents;
    return CLPLACE_OK;
}

/* Reads the files only if they have been touched, moved or copied since. */
bool cli_identity_matches(cli_identity *identity, const json_t *recorded)
{
    return cli_json_has_digest(recorded, "stamp", &identity->stamp) ||
           (json_is_object(recorded) && cli_identity_read(identity) == CLPLACE_OK &&
            cli_json_has_digest(recorded, "contents", &identity->contents));
}

static bool is_newer(const char *path, struct timespec time)
{
    struct stat facts;
    return stat(path, &facts) == 0 &&
           (facts.st_mtim.tv_sec != time.tv_sec ? facts.st_mtim.tv_sec > time.tv_sec
                                                : facts.st_mtim.tv_nsec > time.tv_nsec);
}

bool cli_identity_has_newer_container(const cli_identity *identity, struct timespec time)
{
    for (void *at = json_object_iter(identity->members); at;
         at = json_object_iter_next(identity->members, at)) {
        const char *path = json_object_iter_key(at);
        char archive[PATH_MAX];
        if (json_is_true(json_object_iter_value(at))
                ? is_newer(path, time)
                : find_archive(path, archive) && is_newer(archive, time))
            return true;
    }
    return false;
}

bool cli_have_same_bytes(const char *a, const char *b)
{
    clp_digest first;
    clp_digest second;
    return cli_digest_file(a, &first) == CLPLACE_OK && cli_digest_file(b, &second) == CLPLACE_OK &&
           strcmp(first.hex, second.hex) == 0;
}
