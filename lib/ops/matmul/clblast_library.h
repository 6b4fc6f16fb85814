/* The CLBlast that is loaded, which need not be the release whose header was compiled. */
#ifndef CLP_OPS_MATMUL_CLBLAST_LIBRARY_H
#define CLP_OPS_MATMUL_CLBLAST_LIBRARY_H

#include <clplace/array.h>

#include <clblast_c.h>
#include <stdbool.h>

/* Returns a version such as "1.5.3", or an empty string if the loaded file's name does not tell. */
const char *clp_clblast_version(void);

/*
 * Whether that release launches the right grid with every tuning. See
 * clp_clblast_avoid_bad_tuning().
 */
bool clp_clblast_has_grid_fix(const char *version);

/*
 * Before 1.6.3, CLBlast launches its kernel for large matrices on the wrong grid if the device's
 * tuning has GEMMK=1 and MWG != NWG. In that case this makes it use its direct kernel at all sizes,
 * for this device and type in the whole process. Calls must not overlap.
 */
CLBlastStatusCode clp_clblast_avoid_bad_tuning(cl_device_id device, cl_command_queue queue,
                                               clplace_type type);

#endif
