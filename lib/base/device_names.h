/*
 * Devices by their selectors, for where there is no runtime: in public structs, which hold text
 * such as "gpu:0,cpu", and between processes. Only this file writes and parses that text.
 */
#ifndef CLP_BASE_DEVICE_NAMES_H
#define CLP_BASE_DEVICE_NAMES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CLP_MAX_DEVICES = 64,
    CLP_SELECTOR_SIZE = 32
};

typedef struct clp_device_names {
    int count;
    char selectors[CLP_MAX_DEVICES][CLP_SELECTOR_SIZE];
} clp_device_names;

/* Returns false, and adds nothing, if the selector is there already or the list is full. */
bool clp_device_names_add(clp_device_names *names, const char *selector);

/* Keeps the order of the text, and any name that it repeats. */
clp_device_names clp_device_names_parse(const char *text);

/* Adds a name to the end of such text, and drops what does not fit. */
void clp_device_names_append(char *text, size_t size, const char *name);

#endif
