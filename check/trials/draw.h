/* The parts of trial_draw(). Those that return bool give false when memory is short. */
#ifndef CHECK_TRIALS_DRAW_H
#define CHECK_TRIALS_DRAW_H

#include "check/trials/random.h"
#include "check/trials/trial.h"

typedef struct drawing {
    trial *drawn;
    const trial_family *family;
    random_source *random;
    int main_axis; /* The family's `length` and `window` describe this axis. */
} drawing;

/* Zeroed memory that the trial owns, or NULL. */
void *draw_alloc(const drawing *from, int64_t count, clplace_type type);

/* These need the job's shape and types. */
bool draw_step(const drawing *from, size_t index);
bool draw_data(const drawing *from);

#endif
