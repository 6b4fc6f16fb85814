#ifndef CHECK_TRIALS_DESCRIBE_H
#define CHECK_TRIALS_DESCRIBE_H

#include "check/trials/trial.h"

/* Appends all of a trial's parameters, on one line, to a text of TRIAL_TEXT_SIZE bytes. */
void trial_describe(const trial *attempt, char *text);

#endif
