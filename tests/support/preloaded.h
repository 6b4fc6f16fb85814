/*
 * Most of a short run of clplace goes to loading GDAL and PoCL. So each test program keeps one copy
 * of clplace that has loaded them and stopped before main(), and each run is a fork of that copy.
 *
 * A run connects to the copy's socket, sends the words below with a zero byte after each, and gets
 * back an int, which is the status of waitpid(). The fork takes the sender's folder, limits and
 * processors. A test that changes anything else about its process must use test_run().
 */
#ifndef SUPPORT_PRELOADED_H
#define SUPPORT_PRELOADED_H

/* The copy gets this as its only argument, and the listening socket as its standard input. */
#define PRELOADED_COMMAND "--serve-tests"

enum {
    PRELOADED_OUT,            /* the path for the standard output */
    PRELOADED_ERR,            /* the path for the standard error */
    PRELOADED_ARGUMENT_COUNT, /* in decimal */
    PRELOADED_ARGUMENTS       /* The environment follows them. */
};

/* Loads the driver's library, and starts nothing that a fork would break. */
void preload_driver(void);

#endif
