/* Runs a range of one family's seeds: to repeat a failure, to soak, or under a simulator. */
#include "check/operations/operation.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static int usage(void)
{
    (void)fputs("usage: run_trials FAMILY FIRST_SEED COUNT\n"
                "CLPLACE_DEVICE and CLPLACE_SCHEDULE apply. The families are:",
                stderr);
    for (size_t i = 0; i < trial_family_count; i++)
        (void)fprintf(stderr, " %s", trial_families[i].name);
    for (int i = 0; i < clplace_operation_count(); i++) {
        if (check_operations[i]->trial)
            (void)fprintf(stderr, " %s", check_operation_name(check_operations[i]));
    }
    (void)fputs("\n", stderr);
    return 2;
}

static bool read_number(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0';
}

/* An operation with trials of its own counts as a family. */
static const check_operation *find_operation(const char *name)
{
    return clplace_operation_find(name) >= 0 && check_operation_named(name)->trial
               ? check_operation_named(name)
               : NULL;
}

static uint64_t count_failures(clplace_runtime *runtime, const char *name, uint64_t first,
                               uint64_t count)
{
    const check_operation *operation = find_operation(name);
    uint64_t failures = 0;
    for (uint64_t seed = first; seed - first < count; seed++) {
        trial_outcome outcome;
        if (operation ? operation->trial(operation, seed, runtime, &outcome)
                      : trial_run_seed(trial_family_find(name), seed, runtime, &outcome))
            continue;
        printf("%s %" PRIu64 ": %s\n", name, seed, outcome.problem);
        (void)fflush(stdout);
        failures++;
    }
    return failures;
}

int main(int argc, char **argv)
{
    const bool is_known = argc == 4 && (trial_family_find(argv[1]) || find_operation(argv[1]));
    uint64_t first;
    uint64_t count;
    if (!is_known || !read_number(argv[2], &first) || !read_number(argv[3], &count))
        return usage();

    clplace_runtime_options options = clplace_runtime_options_default();
    options.no_fallback = 1;
    clplace_runtime *runtime;
    if (clplace_runtime_open(&options, &runtime) != CLPLACE_OK) {
        (void)fprintf(stderr, "%s\n", clplace_error_message());
        return EXIT_FAILURE;
    }
    const uint64_t failures = count_failures(runtime, argv[1], first, count);
    clplace_runtime_release(runtime);
    printf("%" PRIu64 " of %" PRIu64 " trials passed\n", count - failures, count);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
