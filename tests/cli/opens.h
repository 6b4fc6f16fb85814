/* Counts how often any process opens a file or lists a folder. */
#ifndef TESTS_CLI_OPENS_H
#define TESTS_CLI_OPENS_H

int opens_watch(const char *path);

/* The opens of the path itself since opens_watch(). This ends the watch. */
int opens_count(int watch);

#endif
