/* A lock for each key, among the processes that share a folder. It ends with its process. */
#ifndef CLP_BASE_KEY_LOCK_H
#define CLP_BASE_KEY_LOCK_H

#include "base/digest.h"

/*
 * Waits for the key's lock, and returns a handle. Gives -1, so that the caller goes on without the
 * lock, after `seconds`, if the call is cancelled, or if the folder is NULL or cannot be written.
 */
int clp_key_lock(const char *folder, const clp_digest *key, double seconds);

/* Accepts -1. */
void clp_key_unlock(int handle);

#endif
