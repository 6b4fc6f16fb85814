/* The entry points that the tests' OpenCL layers share. Each layer defines install_layer(). */
#ifndef FAULTS_LAYER_H
#define FAULTS_LAYER_H

#include <CL/cl_icd.h>

/* These are the calls of the driver below the layer. */
extern cl_icd_dispatch driver;

void install_layer(cl_icd_dispatch *layer);

/* Answers a clGet...Info query. */
cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_out);

#endif
