/* The expected answers are those of Python's re.match(rf"(.*\.)?({pattern})$", name). */
#include "bundle/pattern_list.h"
#include "support/support.h"

#include <string.h>

#define NAME "model.layers.12.attn.q_proj"

static const char *const matching[] = {"q_proj",
                                       "attn.q_proj",
                                       NAME,
                                       "^model.*",
                                       "k_proj|q_proj",
                                       "[qk]_proj",
                                       "[^a-p]_proj",
                                       "q.proj$",
                                       "layers\\.\\d+\\..*",
                                       "layers.(1|12).\\w+.\\S*",
                                       "1[0-2].*?",
                                       "\\d{2}.*",
                                       "\\d{1,}\\D{,12}",
                                       "(?:attn|mlp)\\.q_pro[\\w-]",
                                       "^(?!.*vision).*",
                                       "(?=.*proj)attn.*",
                                       ".*\\bq_proj\\Z",
                                       "(a*)*q_proj",
                                       "(|x)q_proj",
                                       "[]q]_proj",
                                       "q_\\Bproj",
                                       "x{0}q_proj",
                                       "x{,}q_proj",
                                       "q{,1}?_proj",
                                       "[[:q:]_proj",
                                       "attn[._.]q_proj",
                                       "q\\_proj"};

static const char *const failing[] = {
    "proj",      "attn",          "^q_proj",       "layers.1.attn.q_proj",
    "",          "Q_PROJ",        "[^q]_proj",     "\\d{3}.*",
    "q{}_proj",  "2.attn.q_proj", "^(?!.*attn).*", "q_\\bproj",
    "q\\.proj",  "q{1_proj",      "\\Alayers.*",   "[[:alpha:]]_proj",
    "q{ 1}_proj"};

static const char *const refused[] = {"*.q_proj",
                                      "(q",
                                      "q)",
                                      "[q",
                                      "[z-a]",
                                      "[\\d-z]",
                                      "q**",
                                      "q*+",
                                      "q{2,1}",
                                      "^*",
                                      "\\",
                                      "(q)\\1",
                                      "(?i)q",
                                      "(?<=a)q",
                                      "(?P<name>q)",
                                      "\\x71",
                                      "\xC3\xA9",
                                      "q)|(q",
                                      "(*ACCEPT)",
                                      "(?>q)",
                                      "(?#)q",
                                      "(?|q)",
                                      "\\Qq\\E",
                                      "\\z",
                                      "\\h",
                                      "[\\b]",
                                      "q{1}{1}",
                                      "q{1}+",
                                      "\\b*",
                                      "[]",
                                      "((x?){999999999}){999999999}"};

static clplace_status match(const char *text, const char *name, bool *matches)
{
    clp_pattern_list list;
    assert_ok(clp_pattern_list_init(&list, 1));
    assert_ok(clp_pattern_list_add(&list, text));
    clp_pattern_list_index(&list);
    const char *found;
    const clplace_status status = clp_pattern_list_find(&list, name, &found);
    *matches = found == text;
    clp_pattern_list_clear(&list);
    return status;
}

START_TEST(a_pattern_covers_whole_parts_at_the_end_of_a_name)
{
    bool matches = false;
    for (size_t i = 0; i < CLP_COUNT(matching); i++)
        ck_assert_msg(match(matching[i], NAME, &matches) == CLPLACE_OK && matches, "%s",
                      matching[i]);
    for (size_t i = 0; i < CLP_COUNT(failing); i++)
        ck_assert_msg(match(failing[i], NAME, &matches) == CLPLACE_OK && !matches, "%s",
                      failing[i]);
}
END_TEST

START_TEST(what_is_wrong_or_unknown_is_refused)
{
    clp_pattern *pattern = NULL;
    for (size_t i = 0; i < CLP_COUNT(refused); i++)
        ck_assert_msg(clp_pattern_compile(refused[i], &pattern) != CLPLACE_OK, "%s", refused[i]);
    ck_assert_int_ne(clp_pattern_compile(memset(test_alloc(9999), '(', 9998), &pattern),
                     CLPLACE_OK);
    assert_contains(clplace_error_message(), "nests");
    bool matches = false;
    ck_assert_int_ne(match(".", "\xC3\xA9", &matches), CLPLACE_OK);
    ck_assert_int_ne(match(".*", test_format("%512s", ""), &matches), CLPLACE_OK);
    ck_assert(match(".*", test_format("%511s", "."), &matches) == CLPLACE_OK && matches);
}
END_TEST

START_TEST(a_catastrophic_pattern_fails_at_the_limit)
{
    static const char *const patterns[] = {"(.*)*\\d", "(.|.)+\\d", "((.?){90}){90}\\d"};
    for (size_t i = 0; i < CLP_COUNT(patterns); i++) {
        bool matches = false;
        ck_assert_int_eq(match(patterns[i], NAME, &matches), CLPLACE_ERROR_ARGUMENT);
        assert_contains(clplace_error_message(), "steps");
    }
}
END_TEST

START_TEST(a_long_list_of_names_stays_within_the_limit)
{
    const char *pattern = "q_proj";
    for (int i = 0; i < 700; i++)
        pattern = test_format("layers.%d.attn.v_proj|%s", i, pattern);
    bool matches = true;
    ck_assert(match(pattern, "model.layers.12.attn.k_proj", &matches) == CLPLACE_OK && !matches);
}
END_TEST

START_TEST(only_patterns_that_end_like_the_name_are_tried)
{
    enum {
        COUNT = 2000
    };
    clp_pattern_list list;
    assert_ok(clp_pattern_list_init(&list, COUNT + 2));
    assert_ok(clp_pattern_list_add(&list, "layers.7.(q|k)"));
    for (int i = 0; i < COUNT; i++)
        assert_ok(clp_pattern_list_add(
            &list, test_format(i % 2 ? "layers.%d.q" : "^.*layers\\.%d\\.q$", i)));
    assert_ok(clp_pattern_list_add(&list, "q"));
    clp_pattern_list_index(&list);
    for (int i = 0; i <= COUNT; i++) {
        const char *found;
        assert_ok(clp_pattern_list_find(&list, test_format("model.layers.%d.q", i), &found));
        ck_assert_ptr_eq(found, list.patterns[i == 7 ? 0 : i + 1].text);
        ck_assert_uint_le(list.candidate_count, 3);
    }
    clp_pattern_list_clear(&list);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, only_patterns_that_end_like_the_name_are_tried);
    tcase_add_test(tests, a_long_list_of_names_stays_within_the_limit);
    tcase_add_test(tests, a_catastrophic_pattern_fails_at_the_limit);
    tcase_add_test(tests, a_pattern_covers_whole_parts_at_the_end_of_a_name);
    tcase_add_test(tests, what_is_wrong_or_unknown_is_refused);
}
