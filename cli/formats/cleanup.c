#include "formats/cleanup.h"

#include "formats/paths.h"
#include "message.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * Signals are deferred with a flag, because blocking them would only send them to the drivers'
 * threads.
 */
static _Atomic(const char *) registered_folders[CLI_MAX_STAGINGS];
static _Atomic pid_t owner;
static atomic_bool is_held;
static atomic_int pending_signal;

/* This runs in a signal handler, where nftw() and readdir() may not: they allocate. */
static bool remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT)
        return true;
    const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return false;
    alignas(struct dirent64) char entries[1024];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t offset = 0; offset < size;) {
            const struct dirent64 *entry = (const void *)(entries + offset);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                (void)remove_at(folder, entry->d_name);
            offset += entry->d_reclen;
        }
    }
    (void)close(folder);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

void cli_cleanup_remove(const char *folder)
{
    /* Another thread may still be adding a file. */
    for (int tries = 0; tries < 3; tries++) {
        if (remove_at(AT_FDCWD, folder))
            return;
    }
}

static void remove_registered(void)
{
    for (int i = 0; i < CLI_MAX_STAGINGS; i++) {
        const char *folder = registered_folders[i];
        if (folder && getpid() == owner) /* PoCL forks to run the linker */
            cli_cleanup_remove(folder);
    }
}

static void on_signal(int number)
{
    pending_signal = number;
    if (is_held)
        return;
    remove_registered();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

clplace_status cli_catch_signals(const int *numbers, size_t count, void (*handler)(int))
{
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < count; i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) != 0)
            return cli_fail_errno();
        if (before.sa_handler != SIG_IGN && sigaction(numbers[i], &action, NULL) != 0)
            return cli_fail_errno();
    }
    return CLPLACE_OK;
}

clplace_status cli_cleanup_watch(void)
{
    /* A driver's compiler that fails may call exit() or abort(). */
    if (owner == 0 && atexit(remove_registered) != 0)
        return clp_fail_host_memory();
    owner = getpid();
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGABRT};
    CLP_TRY(cli_catch_signals(endings, CLP_COUNT(endings), on_signal));
    return signal(SIGXFSZ, SIG_IGN) == SIG_ERR ? cli_fail_errno() : CLPLACE_OK;
}

static void replace_registered(const char *old, const char *folder)
{
    int i = 0;
    while (i < CLI_MAX_STAGINGS && registered_folders[i] != old)
        i++;
    if (i < CLI_MAX_STAGINGS)
        registered_folders[i] = folder;
}

void cli_cleanup_register(const char *folder)
{
    replace_registered(NULL, folder);
}

void cli_cleanup_unregister(const char *folder)
{
    replace_registered(folder, NULL);
}

bool cli_cleanup_is_registered(const char *path)
{
    for (int i = 0; i < CLI_MAX_STAGINGS; i++) {
        const char *folder = registered_folders[i];
        if (folder && cli_is_same_file(folder, path))
            return true;
    }
    return false;
}

void cli_cleanup_hold(void)
{
    is_held = true;
}

void cli_cleanup_resume(void)
{
    is_held = false;
    if (pending_signal)
        on_signal(pending_signal);
}
