/*
 * Protects the process's signal handling from drivers. Some drivers replace the application's
 * handlers: PoCL when it starts, and Intel's by its first launch. Thread-safe.
 */
#ifndef CLP_BASE_SIGNALS_H
#define CLP_BASE_SIGNALS_H

/* These enclose a call into a driver. The second puts back the handlers that it has replaced. */
void clp_signals_guard_begin(void);
void clp_signals_guard_end(void);

/*
 * Between these two calls, which must lie within a guard, SIGINT, SIGTERM, SIGHUP and SIGQUIT call
 * `listener` and then do what they would have done. The listener must be async-signal-safe, and the
 * same for all callers.
 */
void clp_signals_listen_begin(void (*listener)(void));
void clp_signals_listen_end(void);

/*
 * Between these two calls, the calling thread blocks those four signals, and another thread
 * receives them for it. A terminal's Ctrl-C also goes to the linker that PoCL runs, and PoCL aborts
 * if that dies. The linker inherits the mask, from the caller or through the threads that the
 * driver starts meanwhile.
 */
void clp_signals_block_begin(void);
void clp_signals_block_end(void);

#endif
