/*
 * The drivers that the ICD loader will load. The loader starts them all in its first call, which a
 * process cannot repeat, so a driver that hangs there must be found and hidden before that call.
 */
#ifndef CLP_DEVICE_ICD_H
#define CLP_DEVICE_ICD_H

#include "base/digest.h"
#include "base/error.h"

#include <limits.h>
#include <stdbool.h>

enum {
    CLP_MOST_ICDS = 32
};

typedef struct clp_icd {
    char library[PATH_MAX]; /* as dlopen() takes it */
    char file[PATH_MAX];    /* the .icd file that names it; empty if OCL_ICD_FILENAMES does */
    bool is_hidden;
} clp_icd;

typedef struct clp_icd_list {
    clp_icd icds[CLP_MOST_ICDS];
    int count;
} clp_icd_list;

/* Reads the files and variables that the loader will read, and loads nothing. */
void clp_icd_find_all(clp_icd_list *list);

/* The key changes when the driver is upgraded. */
clp_digest clp_icd_key(const clp_icd *icd);

/* Loads the library and makes the loader's first calls to it. False if it cannot be loaded. */
bool clp_icd_start(const char *library);

typedef struct clp_icd_hiding {
    char folder[PATH_MAX];
    char *old_values[2]; /* of the loader's variables; NULL for one that was not set */
} clp_icd_hiding;

/*
 * Between these two calls, the loader's variables name only the drivers that are not hidden. The
 * second must be called after a failure too. `cache_dir` may be NULL.
 */
clplace_status clp_icd_hide_begin(clp_icd_hiding *hiding, const clp_icd_list *list,
                                  const char *cache_dir);
void clp_icd_hide_end(clp_icd_hiding *hiding);

#endif
