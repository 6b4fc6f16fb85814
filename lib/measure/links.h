/* Measuring transfers. */
#ifndef CLP_MEASURE_LINKS_H
#define CLP_MEASURE_LINKS_H

#include "compute/engine.h"
#include "device/topology.h"
#include "measure/series.h"

/*
 * From a thread, and so from memory, that is near the device or far from it. The series stay empty
 * if the machine has nothing far. `seconds` are for each.
 */
clplace_status clp_measure_link(clp_engine *engine, const clp_topology *topology, bool is_far,
                                double seconds, clp_series *up, clp_series *down);

/* As a pipeline hands its intermediates on: a download, and then an upload. */
clplace_status clp_measure_handover(clp_engine *from, clp_engine *to, double seconds,
                                    clp_series *series);

#endif
