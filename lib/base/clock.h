#ifndef CLP_BASE_CLOCK_H
#define CLP_BASE_CLOCK_H

/* Seconds on a clock that never steps back. Only differences mean anything. */
double clp_clock_seconds(void);

/* `seconds` must be less than 1. A signal cuts the sleep short. */
void clp_clock_sleep(double seconds);

#endif
