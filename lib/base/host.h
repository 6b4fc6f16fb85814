/* Which machine and which process this is. */
#ifndef CLP_BASE_HOST_H
#define CLP_BASE_HOST_H

#include <stddef.h>

/* Writes an empty string if the machine has no name. */
void clp_host_name(char *name, size_t size);

/* Writes a word that differs between calls and between processes, also across containers. */
void clp_unique_word(char *word, size_t size);

#endif
