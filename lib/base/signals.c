#include "base/signals.h"

#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>

enum {
    STANDARD_SIGNALS = 32
};

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

static void (*_Atomic current_listener)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for all below */
static int guards;
static int listeners;
static struct sigaction expected[STANDARD_SIGNALS]; /* what a guard puts back */
static struct sigaction wrapped[STANDARD_SIGNALS];  /* what the listener stands in front of */
static bool was_displaced[STANDARD_SIGNALS];

static void on_interruption(int number, siginfo_t *facts, void *context)
{
    const int interrupted_errno = errno;
    current_listener();
    errno = interrupted_errno;
    const struct sigaction *action = &wrapped[number];
    if (action->sa_handler == SIG_DFL) {
        (void)sigaction(number, action, NULL);
        (void)raise(number);
    } else if (action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, facts, context);
    } else {
        action->sa_handler(number);
    }
}

static bool is_listening(const struct sigaction *action)
{
    return action->sa_sigaction == on_interruption;
}

/* Where the program or shared library that holds the address is loaded; NULL if none does. */
static const void *module_of(uintptr_t address)
{
    Dl_info found;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to void * */
    return dladdr((const void *)address, &found) ? found.dli_fbase : NULL;
}

/*
 * Another thread of the application may change a handler while a driver works. The change is taken
 * for the application's if its code lies in the program, or in a library that had a handler before.
 */
static bool is_the_applications(const struct sigaction *action)
{
    if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN)
        return true;
    const void *module = module_of((uintptr_t)action->sa_handler);
    bool is_known = !module || module == module_of(getauxval(AT_PHDR));
    for (int number = 1; number < STANDARD_SIGNALS && !is_known; number++) {
        const struct sigaction *own =
            is_listening(&expected[number]) ? &wrapped[number] : &expected[number];
        is_known = module == module_of((uintptr_t)own->sa_handler);
    }
    return is_known;
}

/* Setting an action that ignores a signal drops a pending one, so this sets only what changed. */
static void undo_drivers_changes(void)
{
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) != 0 || now.sa_handler == expected[number].sa_handler)
            continue;
        if (is_the_applications(&now)) {
            was_displaced[number] |= is_listening(&expected[number]);
            expected[number] = now;
        } else {
            (void)sigaction(number, &expected[number], NULL);
        }
    }
}

void clp_signals_guard_begin(void)
{
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNALS && guards == 0; number++)
        (void)sigaction(number, NULL, &expected[number]);
    guards++;
    pthread_mutex_unlock(&lock);
}

void clp_signals_guard_end(void)
{
    pthread_mutex_lock(&lock);
    undo_drivers_changes();
    guards--;
    pthread_mutex_unlock(&lock);
}

/* A handler that took the listener's place may call it, and the two would then call each other. */
static void wrap(int number)
{
    struct sigaction action = expected[number];
    if (action.sa_handler == SIG_IGN || is_listening(&action) || was_displaced[number])
        return;
    wrapped[number] = action;
    action.sa_sigaction = on_interruption;
    action.sa_flags |= SA_SIGINFO;
    if (sigaction(number, &action, NULL) == 0)
        expected[number] = action;
}

static void unwrap(int number)
{
    if (is_listening(&expected[number]) && sigaction(number, &wrapped[number], NULL) == 0)
        expected[number] = wrapped[number];
}

void clp_signals_listen_begin(void (*listener)(void))
{
    current_listener = listener;
    pthread_mutex_lock(&lock);
    undo_drivers_changes();
    for (size_t i = 0; i < CLP_COUNT(interruptions); i++)
        wrap(interruptions[i]);
    listeners++;
    pthread_mutex_unlock(&lock);
}

void clp_signals_listen_end(void)
{
    pthread_mutex_lock(&lock);
    undo_drivers_changes();
    listeners--;
    for (size_t i = 0; i < CLP_COUNT(interruptions) && listeners == 0; i++)
        unwrap(interruptions[i]);
    pthread_mutex_unlock(&lock);
}
