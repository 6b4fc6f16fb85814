/*
 * Damaged files in PoCL's cache, such as a full disk or a power cut leaves. PoCL trusts any file
 * that exists, and makes a missing one again.
 */
#ifndef CLP_DEVICE_POCL_FILES_H
#define CLP_DEVICE_POCL_FILES_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

/*
 * Removes the damaged files of the program that one of PoCL's binaries names or, for NULL, of all
 * programs. Intact files stay, because another process may be about to load them.
 */
clplace_status clp_pocl_files_repair(const char *cache, const unsigned char *binary, size_t size);

/* Removes the folders of all programs, since not all damage shows. Other files stay. */
clplace_status clp_pocl_files_clear(const char *cache);

/*
 * Whether this user may not write to the folder of some program, as after a run as root. This is
 * asked at each start, so the folders inside a program's are left to clp_pocl_files_repair().
 */
bool clp_pocl_files_deny_access(const char *cache);

#endif
