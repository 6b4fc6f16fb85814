/*
 * The fields of a schedule that tuning may change, and the values that the kernels take in each.
 *
 * Stored tunings rely on this table, so a released name or value stays in it, and keeps giving
 * right results in any combination that clp_tunables_check() allows.
 */
#ifndef CLP_PROGRAM_TUNABLE_H
#define CLP_PROGRAM_TUNABLE_H

#include "program/schedule.h"

typedef struct clp_choices {
    int count;
    int values[10]; /* ascending */
} clp_choices;

typedef struct clp_tunable {
    const char *section; /* fields that are measured and stored together */
    const char *name;
    size_t offset, size;
    clp_choices for_cpu, for_gpu; /* none: the field is fixed in that kind of schedule */
    bool competes_with_next;      /* this field and the next share registers or cache */
} clp_tunable;

/* The fields of a section follow one another. */
extern const clp_tunable clp_tunables[];
extern const size_t clp_tunable_count;

const clp_choices *clp_tunable_choices(const clp_tunable *field, const clp_schedule *schedule);
bool clp_tunable_allows(const clp_tunable *field, const clp_schedule *schedule, int64_t value);

int64_t clp_tunable_get(const clp_tunable *field, const clp_schedule *schedule);
void clp_tunable_set(const clp_tunable *field, clp_schedule *schedule, int64_t value);

/* A NULL section stands for all of them. */
bool clp_tunables_differ(const clp_schedule *a, const clp_schedule *b, const char *section);

/* Whether allowed values also suit each other and the device. If not, the message says why. */
clplace_status clp_tunables_check(const clp_schedule *schedule, const clp_device_limits *limits);

#endif
