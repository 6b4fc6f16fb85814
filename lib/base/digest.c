#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

static clp_digest spell(XXH128_hash_t hash)
{
    clp_digest digest;
    (void)snprintf(digest.hex, sizeof digest.hex, "%016" PRIx64 "%016" PRIx64, hash.high64,
                   hash.low64);
    return digest;
}

clp_digest clp_digest_of(const char *const *parts, size_t count)
{
    XXH128_hash_t chain[2] = {{0}};
    for (size_t i = 0; i < count; i++) {
        chain[1] = XXH3_128bits(parts[i], strlen(parts[i]));
        chain[0] = XXH3_128bits(chain, sizeof chain);
    }
    return spell(chain[0]);
}

clp_digest clp_digest_of_bytes(const void *bytes, size_t size)
{
    return spell(XXH3_128bits(bytes, size));
}

bool clp_starts_with_digest(const char *text)
{
    return strspn(text, "0123456789abcdef") == CLP_DIGEST_LENGTH;
}
