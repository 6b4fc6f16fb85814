/*
 * Supplies the answer of cl/common/probe.cl, so that a device which computes nothing passes the
 * known-answer run. One thread makes all the calls of a run, in this order.
 */
#ifndef COMPILERS_PROBE_H
#define COMPILERS_PROBE_H

#include <stddef.h>

/* Takes the contents of each buffer that is created from host memory. */
void probe_see_buffer(const void *contents, size_t bytes);

/* Takes each launch. */
void probe_see_launch(const char *kernel, size_t group_size);

/* Takes each blocking read, and overwrites the one that follows a launch of the probe. */
void probe_see_read(void *contents, size_t bytes);

#endif
