#include "base/number.h"
#include "base/type.h"
#include "check/reference/element.h"
#include "support/support.h"

#include <math.h>

START_TEST(a_name_leads_back_to_its_type)
{
    clplace_type found = 0;
    ck_assert(clp_type_from_name(clplace_type_name(_i), &found));
    ck_assert_int_eq(found, _i);
}
END_TEST

START_TEST(an_element_is_read_at_any_address)
{
    const long double ends[] = {ref_type_lowest(_i), ref_type_highest(_i)};
    for (size_t i = 0; i < CLP_COUNT(ends); i++) {
        char *bytes = test_alloc(1 + sizeof(double));
        ref_store(_i, bytes, 0, ends[i]);
        memmove(bytes + 1, bytes, sizeof(double));
        ck_assert_double_eq(clp_type_read(_i, bytes + 1), (double)ends[i]);
    }
}
END_TEST

START_TEST(an_unknown_type_has_no_size_and_no_name)
{
    clplace_type found;
    ck_assert(!clp_type_from_name("float", &found));
    ck_assert_uint_eq(clplace_type_size(0), 0);
    ck_assert_uint_eq(clplace_type_size((clplace_type)-1), 0);
    ck_assert_ptr_null(clplace_type_name(99));
}
END_TEST

static const struct {
    clplace_type type;
    double held, not_held;
} edges[] = {
    {CLPLACE_UINT8, 255, 256},
    {CLPLACE_UINT8, 0, -1},
    {CLPLACE_INT8, -128, -129},
    {CLPLACE_INT16, 3, 3.5},
    {CLPLACE_INT32, 0, NAN},
    {CLPLACE_INT64, -0x1p63, 0x1p63},
    {CLPLACE_UINT64, 0x1p64 - 2048, 0x1p64},
    {CLPLACE_FLOAT32, -3.4028235e38, -3.4028236e38},
    {CLPLACE_FLOAT32, INFINITY, 1e39},
};

START_TEST(a_type_holds_values_up_to_its_edge)
{
    ck_assert(clp_number_fits(edges[_i].held, edges[_i].type));
    ck_assert(!clp_number_fits(edges[_i].not_held, edges[_i].type));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_name_leads_back_to_its_type, CLPLACE_INT8, CLPLACE_FLOAT64 + 1);
    tcase_add_loop_test(tests, an_element_is_read_at_any_address, CLPLACE_INT8,
                        CLPLACE_FLOAT64 + 1);
    tcase_add_test(tests, an_unknown_type_has_no_size_and_no_name);
    add_table_test(tests, a_type_holds_values_up_to_its_edge, edges);
}
