/*
 * clplace: scipy.ndimage's filters, terrain analysis and matmul on any OpenCL device. This header
 * includes the whole API.
 *
 * Conventions:
 * - A call that can fail returns a clplace_status and leaves a message (see status.h).
 * - A parameter struct starts with its own size and must come from its `_default()` initialiser.
 *   Later releases add fields at the end, and give them their defaults for older programs.
 * - Pointers passed to a call are borrowed until it returns, unless its comment says otherwise.
 * - The library never prints, exits or aborts.
 */
#ifndef CLPLACE_CLPLACE_H
#define CLPLACE_CLPLACE_H

#include <clplace/array.h>
#include <clplace/bundle.h>
#include <clplace/cache.h>
#include <clplace/calibrate.h>
#include <clplace/device.h>
#include <clplace/elementwise.h>
#include <clplace/filter.h>
#include <clplace/graph.h>
#include <clplace/matmul.h>
#include <clplace/memory.h>
#include <clplace/plan.h>
#include <clplace/reduce.h>
#include <clplace/registry.h>
#include <clplace/report.h>
#include <clplace/runtime.h>
#include <clplace/status.h>
#include <clplace/stream.h>

#endif
