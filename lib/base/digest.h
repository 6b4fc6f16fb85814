/* A 128-bit hash of several strings, in hexadecimal. It names cache entries and devices. */
#ifndef CLP_BASE_DIGEST_H
#define CLP_BASE_DIGEST_H

#include <stdbool.h>
#include <stddef.h>

enum {
    CLP_DIGEST_LENGTH = 32
};

typedef struct clp_digest {
    char hex[CLP_DIGEST_LENGTH + 1];
} clp_digest;

/* Moving a character from one part to the next changes the digest. */
clp_digest clp_digest_of(const char *const *parts, size_t count);

clp_digest clp_digest_of_bytes(const void *bytes, size_t size);

bool clp_starts_with_digest(const char *text);

#endif
