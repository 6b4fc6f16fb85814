#include "base/device_names.h"
#include "support/support.h"

START_TEST(text_is_parsed_as_it_was_written)
{
    char text[64] = "";
    ck_assert_int_eq(clp_device_names_parse(text).count, 0);
    static const char *const written[] = {"gpu:1", "gpu:10", "gpu:1", "cpu"};
    for (size_t i = 0; i < CLP_COUNT(written); i++)
        clp_device_names_append(text, sizeof text, written[i]);
    ck_assert_str_eq(text, "gpu:1,gpu:10,gpu:1,cpu");
    const clp_device_names names = clp_device_names_parse(text);
    ck_assert_int_eq(names.count, CLP_COUNT(written));
    for (int i = 0; i < names.count; i++)
        ck_assert_str_eq(names.selectors[i], written[i]);
}
END_TEST

START_TEST(a_name_is_added_once_and_only_if_there_is_room)
{
    clp_device_names names = {0};
    for (int i = 0; i < CLP_MAX_DEVICES; i++) {
        ck_assert(clp_device_names_add(&names, test_format("gpu:%d", i)));
        ck_assert(!clp_device_names_add(&names, "gpu:0"));
    }
    ck_assert(!clp_device_names_add(&names, "cpu"));
    ck_assert_int_eq(names.count, CLP_MAX_DEVICES);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_is_parsed_as_it_was_written);
    tcase_add_test(tests, a_name_is_added_once_and_only_if_there_is_room);
}
