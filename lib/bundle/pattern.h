/*
 * The keys of PEFT's rank and alpha patterns, which are regular expressions in Python's dialect.
 * PCRE2 matches them, with limits, because a pattern from a file may backtrack for ever.
 */
#ifndef CLP_BUNDLE_PATTERN_H
#define CLP_BUNDLE_PATTERN_H

#include <clplace/status.h>

#include <stdbool.h>

typedef struct clp_pattern clp_pattern;

/*
 * Takes ASCII literals, sets, \d \s \w and their opposites, ^ $ \A \Z \b \B, groups, alternatives,
 * lookahead, and greedy or lazy repetition. Refuses the rest, where the two dialects may differ.
 */
clplace_status clp_pattern_compile(const char *text, clp_pattern **pattern);
void clp_pattern_destroy(clp_pattern *pattern);

/* Refuses a name on which the two dialects may differ. */
clplace_status clp_pattern_check_name(const char *name);

/* PEFT's rule: whether the pattern matches all of the name, or all that follows one of its dots. */
clplace_status clp_pattern_match(const clp_pattern *pattern, const char *name, bool *matches);

#endif
