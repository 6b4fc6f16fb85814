/*
 * The keys of PEFT's rank and alpha patterns, which are regular expressions in Python's dialect.
 * POSIX's differ from those and follow the locale, and a hostile one can hang regcomp().
 */
#ifndef CLP_BUNDLE_PATTERN_H
#define CLP_BUNDLE_PATTERN_H

#include <clplace/status.h>

#include <stdbool.h>

typedef struct clp_pattern_node clp_pattern;

/*
 * Takes ASCII literals, sets, \d \s \w and their opposites, ^ $ \A \Z \b \B, groups, alternatives,
 * lookahead, and greedy or lazy repetition. Refuses the rest. The pattern is released with free().
 */
clplace_status clp_pattern_compile(const char *text, clp_pattern **pattern);

/* PEFT's rule: whether the pattern matches all of the name, or all that follows one of its dots. */
clplace_status clp_pattern_match(const clp_pattern *pattern, const char *name, bool *matches);

#endif
