#include "device/pci_files.h"

#include "base/text.h"
#include "device/describe.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct path {
    char text[PATH_MAX];
} path;

static path under_root(const char *name)
{
    const char *root = getenv("HWLOC_FSROOT");
    path found = {""};
    clp_text_append(found.text, sizeof found.text, "%s%s", root ? root : "", name);
    return found;
}

static path file_of(clp_pci_address address, const char *name)
{
    char card[32];
    clp_pci_format(address, card, sizeof card);
    path found = under_root("/sys/bus/pci/devices");
    clp_text_append(found.text, sizeof found.text, "/%s/%s", card, name);
    return found;
}

void clp_pci_amd_uuid(clp_pci_address address, char *text, size_t size)
{
    text[0] = '\0';
    const path name = file_of(address, "unique_id");
    FILE *file = fopen(name.text, "re");
    if (!file)
        return;
    char digits[17];
    if (fgets(digits, sizeof digits, file))
        clp_text_append(text, size, "GPU-%s", digits);
    (void)fclose(file);
}

void clp_pci_render_node(clp_pci_address address, char *text, size_t size)
{
    text[0] = '\0';
    const path pattern = file_of(address, "drm/renderD*");
    glob_t found = {0};
    if (glob(pattern.text, 0, NULL, &found) == 0)
        clp_text_append(text, size, "/dev/dri%s", strrchr(found.gl_pathv[0], '/'));
    globfree(&found);
}

int clp_device_file_error(const char *name)
{
    const path file = under_root(name);
    return faccessat(AT_FDCWD, file.text, R_OK | W_OK, AT_EACCESS) == 0 ? 0 : errno;
}
