/* Measuring transfers. */
#ifndef CLP_MEASURE_LINKS_H
#define CLP_MEASURE_LINKS_H

#include "compute/engine.h"
#include "device/topology.h"
#include "measure/series.h"

/*
 * Measures uploads and downloads from a thread, and so from memory, that is near the device or far
 * from it. The series stay empty if the machine has nothing far. Each series may take `seconds`.
 */
clplace_status clp_measure_link(clp_engine *engine, const clp_topology *topology, bool is_far,
                                double seconds, clp_series *up, clp_series *down);

/*
 * Measures a download followed by an upload, which is how a pipeline passes its intermediates on.
 */
clplace_status clp_measure_handover(clp_engine *from, clp_engine *to, double seconds,
                                    clp_series *series);

#endif
