#include "base/signals.h"

#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

enum {
    STANDARD_SIGNALS = 32
};

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

/* A module that defines one of these is a driver, or a compiler that drivers use. */
static const char *const drivers_symbols[] = {
    "clGetExtensionFunctionAddress", /* every driver */
    "clInitLayer",                   /* every layer */
    "LLVMContextCreate",             /* LLVM, under PoCL and Mesa */
    "CheckCompileOptions",           /* Intel's Clang */
    "amd_comgr_get_version",         /* AMD's Clang */
};

static void (*_Atomic current_listener)(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* protects all below */
static int guards;
static int listeners;
static struct sigaction expected[STANDARD_SIGNALS]; /* what a guard puts back */
static struct sigaction wrapped[STANDARD_SIGNALS];  /* the handlers that run after the listener */
static bool was_displaced[STANDARD_SIGNALS];

/* While a thread blocks the signals in `interruptions`, a receiver thread takes them instead. */
static _Thread_local struct {
    int depth;
    bool has_receiver;
    pthread_t receiver;
    sem_t is_over;
    sigset_t old_mask;
} blocking;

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

/* dlsym() also searches what the module depends on, as an application does on the ICD loader. */
static bool defines(const Dl_info *module, void *handle, const char *name)
{
    const void *symbol = dlsym(handle, name);
    Dl_info owner;
    return symbol && dladdr(symbol, &owner) && owner.dli_fbase == module->dli_fbase;
}

/* Only a driver's handler is undone, since the application may change its own meanwhile. */
static bool is_a_drivers(const struct sigaction *action)
{
    Dl_info module;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): C has no cast from a function to void * */
    if (!dladdr((const void *)(uintptr_t)action->sa_handler, &module))
        return false;
    void *handle = dlopen(module.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        return false;
    bool is_found = false;
    for (size_t i = 0; i < CLP_COUNT(drivers_symbols) && !is_found; i++)
        is_found = defines(&module, handle, drivers_symbols[i]);
    (void)dlclose(handle);
    return is_found;
}

/* Setting an action that ignores a signal drops a pending one, so this sets only what changed. */
static void undo_drivers_changes(void)
{
    /* LLVM gives a dozen signals one handler, and each look-up scans all its symbols. */
    void (*last_undone)(int) = SIG_ERR;
    for (int number = 1; number < STANDARD_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) != 0 || now.sa_handler == expected[number].sa_handler)
            continue;
        if (now.sa_handler == last_undone || is_a_drivers(&now)) {
            last_undone = now.sa_handler;
            (void)sigaction(number, &expected[number], NULL);
        } else {
            was_displaced[number] |= is_listening(&expected[number]);
            expected[number] = now;
        }
    }
}

void clp_signals_guard_begin(void)
{
    pthread_mutex_lock(&lock);
    for (int number = 1; number < STANDARD_SIGNALS && guards == 0; number++)
        (void)sigaction(number, NULL, &expected[number]);
    if (guards > 0)
        undo_drivers_changes(); /* this also records the application's handlers */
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

static void *receive(void *is_over)
{
    (void)TEMP_FAILURE_RETRY(sem_wait(is_over));
    return NULL;
}

void clp_signals_block_begin(void)
{
    if (blocking.depth++ > 0)
        return;
    /*
     * The receiver starts first, so that it inherits the mask from before the blocking. Without a
     * receiver, no signal could end a hung driver.
     */
    (void)sem_init(&blocking.is_over, 0, 0);
    blocking.has_receiver =
        pthread_create(&blocking.receiver, NULL, receive, &blocking.is_over) == 0;
    sigset_t blocked;
    (void)sigemptyset(&blocked);
    for (size_t i = 0; i < CLP_COUNT(interruptions) && blocking.has_receiver; i++)
        (void)sigaddset(&blocked, interruptions[i]);
    (void)pthread_sigmask(SIG_BLOCK, &blocked, &blocking.old_mask);
}

void clp_signals_block_end(void)
{
    if (--blocking.depth > 0)
        return;
    /* The caller must not go on while a handler that ends the process is cleaning up. */
    if (blocking.has_receiver) {
        (void)sem_post(&blocking.is_over);
        (void)pthread_join(blocking.receiver, NULL);
    }
    (void)sem_destroy(&blocking.is_over);
    (void)pthread_sigmask(SIG_SETMASK, &blocking.old_mask, NULL);
}
