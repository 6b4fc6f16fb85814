/* Stands in for the functions that have a version newer than RHEL 9's glibc 2.34. */
#include <math.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
__attribute__((visibility("hidden"))) double hypot(double x, double y)
{
    return (double)hypotl(x, y);
}
