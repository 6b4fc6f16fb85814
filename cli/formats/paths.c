#include "formats/paths.h"

#include "base/text.h"
#include "message.h"

#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

const char *cli_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *cli_path_extension(const char *path)
{
    const char *dot = strrchr(cli_path_name(path), '.');
    return dot ? dot + 1 : "";
}

size_t cli_path_stem_length(const char *path)
{
    const size_t extension = strlen(cli_path_extension(path));
    return strlen(path) - (extension ? extension + 1 : 0);
}

static clplace_status check_length(int length)
{
    return length < PATH_MAX ? CLPLACE_OK : cli_fail("%s", strerror(ENAMETOOLONG));
}

void cli_path_unpacked(char path[PATH_MAX], const char *packed)
{
    const bool is_packed = clp_text_matches(cli_path_extension(packed), "gz");
    (void)snprintf(path, PATH_MAX, "%.*s",
                   (int)(is_packed ? cli_path_stem_length(packed) : strlen(packed)), packed);
}

clplace_status cli_path_join(char path[PATH_MAX], const char *folder, const char *name)
{
    return check_length(snprintf(path, PATH_MAX, "%s/%s", folder, name));
}

clplace_status cli_path_beside(char path[PATH_MAX], const char *other, const char *name)
{
    const int length = (int)(cli_path_name(other) - other);
    return check_length(snprintf(path, PATH_MAX, "%.*s%s", length, other, name));
}

bool cli_is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool cli_is_in_same_folder(const char *a, const char *b)
{
    char first[PATH_MAX];
    char second[PATH_MAX];
    return cli_path_beside(first, a, ".") == CLPLACE_OK &&
           cli_path_beside(second, b, ".") == CLPLACE_OK && cli_is_same_file(first, second);
}

clplace_status cli_path_between(char path[PATH_MAX], const char *from, const char *to)
{
    char start[PATH_MAX];
    char end[PATH_MAX];
    if (!realpath(from, start) || !realpath(to, end))
        return cli_fail_errno();
    size_t last_shared_slash = 0;
    for (size_t i = 0; start[i] && start[i] == end[i]; i++)
        last_shared_slash = start[i] == '/' ? i : last_shared_slash;
    char up[PATH_MAX] = ".";
    for (const char *c = start + last_shared_slash; *c; c++)
        clp_text_append(up, sizeof up, "%s", *c == '/' ? "/.." : "");
    return cli_path_join(path, up, end + last_shared_slash + 1);
}

bool cli_is_regular_file(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
}

typedef struct inode_key {
    char text[48]; /* empty if there is no such file */
} inode_key;

static inode_key key_of(const char *path)
{
    inode_key key = {""};
    struct stat facts;
    if (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode))
        clp_text_append(key.text, sizeof key.text, "%ju:%ju", (uintmax_t)facts.st_dev,
                        (uintmax_t)facts.st_ino);
    return key;
}

clplace_status cli_file_set_add(json_t *set, const char *path, const char *label)
{
    const inode_key key = key_of(path);
    if (*key.text && json_object_set_new(set, key.text, json_string_nocheck(label)) != 0)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

const char *cli_file_set_find(const json_t *set, const char *path)
{
    return json_string_value(json_object_get(set, key_of(path).text));
}

/* Tries the path, and each part of it that ends before a slash. */
static bool find_file_along(char path[PATH_MAX], const char *folder, const char *name, int length)
{
    const bool is_relative = *folder && *name != '/';
    if (snprintf(path, PATH_MAX, "%s%s%.*s", is_relative ? folder : "", is_relative ? "/" : "",
                 length, name) >= PATH_MAX)
        return false;
    while (!cli_is_regular_file(path)) {
        char *slash = strrchr(path, '/');
        if (!slash)
            return false;
        *slash = '\0';
    }
    return true;
}

/* Skips the prefixes of names like /vsigzip//vsitar/a.tar/b.gz and /vsizip/vsitar/a.tar/b.zip. */
static const char *skip_file_systems(const char *name)
{
    for (const char *start = name; strncmp(name + (*name == '/'), "vsi", 3) == 0;) {
        const char *slash = strchr(name + 1, '/');
        if (!slash || (name == start && *name != '/'))
            break;
        name = slash + 1;
    }
    return name;
}

void cli_path_find_local_file(char path[PATH_MAX], const char *folder, const char *name)
{
    const char *whole = skip_file_systems(name);
    if (find_file_along(path, folder, whole, PATH_MAX))
        return;
    for (const char *part = name; *part; part += *part != '\0') {
        part = skip_file_systems(part);
        const size_t length = strcspn(part, "\":{},?");
        if (length > 0 && length < PATH_MAX && find_file_along(path, folder, part, (int)length))
            return;
        part += length;
    }
    *path = '\0';
}
