#include "cli/opens.h"

#include "support/support.h"

#include <limits.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Equal events in a row are merged, so the closes between them are watched too. */
int opens_watch(const char *path)
{
    const int watch = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    ck_assert_int_ge(inotify_add_watch(watch, path, IN_OPEN | IN_CLOSE), 0);
    return watch;
}

int opens_count(int watch)
{
    int count = 0;
    alignas(struct inotify_event) char events[16 * NAME_MAX];
    for (ssize_t size; (size = read(watch, events, sizeof events)) > 0;) {
        for (const char *next = events; next < events + size;) {
            const struct inotify_event *event = (const void *)next;
            ck_assert(!(event->mask & IN_Q_OVERFLOW));
            count += (event->mask & IN_OPEN) && event->len == 0;
            next += sizeof *event + event->len;
        }
    }
    ck_assert_int_eq(close(watch), 0);
    return count;
}
