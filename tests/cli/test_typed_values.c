/* Values and files as people type and name them. */
#include "cli/arrays.h"
#include "typed_values.h"

#include <unistd.h>

static const struct {
    const char *typed, *meant;
    bool is_list;
} spellings[] = {
    {"3x5", "3,5", true},
    {"3X5x7", "3,5,7", true},
    {"3 x 5", "3,5", true},
    {"3\xC3\x97"
     "5",
     "3,5", true},
    {"3*5", "3,5", true},
    {"3 5", "3,5", true},
    {"(3, 5)", "3, 5", true},
    {"[3 5]", "3,5", true},
    {"(3,)", "3", true},
    {"2mx.5m", "2m,.5m", true},
    {"10 m", "10 m", true},
    {"-1 -2", "-1,-2", true},
    {"3x", "3x", true},
    {"3xx5", "3xx5", true},
    {"()", "", true},
    {"0x10", "0x10", false},
    {"3x3.npy", "3x3.npy", true},
    {"(1)", "(1)", false},
    {"\xE2\x88\x92"
     "9999",
     "-9999", false},
};

START_TEST(lists_and_signs_are_tidied)
{
    for (size_t i = 0; i < CLP_COUNT(spellings); i++) {
        const char *text = spellings[i].typed;
        assert_ok(cli_value_tidy(&text, spellings[i].is_list));
        ck_assert_str_eq(text, spellings[i].meant);
    }
}
END_TEST

START_TEST(types_have_numpys_and_gdals_names)
{
    static const struct {
        const char *name;
        clplace_type type;
    } names[] = {{"Float32", CLPLACE_FLOAT32},
                 {"UInt16", CLPLACE_UINT16},
                 {"Byte", CLPLACE_UINT8},
                 {"gdal.GDT_Byte", CLPLACE_UINT8},
                 {"np.byte", CLPLACE_INT8},
                 {"numpy.int64", CLPLACE_INT64},
                 {"DOUBLE", CLPLACE_FLOAT64},
                 {"float", 0},
                 {"Float16", 0},
                 {"CFloat32", 0}};
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        clplace_type type = 0;
        ck_assert((cli_read_type(names[i].name, &type) == CLPLACE_OK) == (names[i].type != 0));
        ck_assert_int_eq(type, names[i].type);
    }
}
END_TEST

START_TEST(commas_between_values_pass)
{
    static const char *const lists[] = {"1,5", "0,0", "2,0.5", "2, 5m", "2m,5m", "1,5m,5m"};
    for (size_t i = 0; i < CLP_COUNT(lists); i++)
        assert_ok(cli_value_check_commas(lists[i], true));
    assert_ok(cli_value_check_commas("2,10m", false));
}
END_TEST

START_TEST(a_decimal_comma_gets_a_hint)
{
    assert_refused("filter gaussian --sigma 0,05 a.npy b.npy", 2, "as in 0.05,");
    assert_refused("filter gaussian --sigma 2,5m a.npy b.npy", 2, "as in 2.5m,");
    assert_refused("filter median --disk 2,5 a.npy b.npy", 2, "as in 2.5,");
    assert_refused("filter slope --z-factor 0,3048 a.npy b.npy", 2, "as in 0.3048,");
}
END_TEST

START_TEST(typed_values_give_the_same_cells)
{
    array cells = ARRAY_2D(CLPLACE_INT16, 6, 9);
    npy_write("in.npy", cells);
    run_silently("filter minimum --size 3,5 --dtype uint8 in.npy plain.npy");
    run_silently("filter minimum --size 3px,5px --dtype uint8 in.npy pixels.npy");
    run_silently("filter minimum --size 3x5 --dtype Byte in.npy typed.npy");
    run_silently("filter minimum --size '(3.0, 5)' --dtype UInt8 in.npy pasted.npy");
    cells.type = CLPLACE_UINT8;
    assert_same_array(npy_read("typed.npy", cells), npy_read("plain.npy", cells));
    assert_same_array(npy_read("pasted.npy", cells), npy_read("plain.npy", cells));
    assert_same_array(npy_read("pixels.npy", cells), npy_read("plain.npy", cells));
}
END_TEST

START_TEST(an_npz_archive_is_named)
{
    char head[64] = "PK\3\4";
    head[26] = (char)strlen("dem.npy");
    memcpy(head + 30, "dem.npy", sizeof "dem.npy");
    test_write_file("a.npz", head, sizeof head);
    assert_refused("filter minimum --size 3 a.npz b.npy", 1, "an NPZ archive");
}
END_TEST

/* The file is sparse, and its cells would not fit in memory. */
START_TEST(an_oversized_footprint_is_refused_from_its_header)
{
    npy_write_raw("f.npy", 1,
                  "{'descr': '|u1', 'fortran_order': False, 'shape': (1048576, 1048576)}\n", "", 0);
    size_t header = 0;
    test_read_file("f.npy", &header);
    ck_assert_int_eq(truncate("f.npy", (off_t)header + ((off_t)1 << 40)), 0);
    assert_refused("filter minimum --footprint f.npy a.npy b.npy", 2,
                   "footprint 'f.npy': it spans 1099511627776 cells");
    assert_refused("filter correlate --weights f.npy a.npy b.npy", 2, "the most is 16777216");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, lists_and_signs_are_tidied);
    tcase_add_test(tests, types_have_numpys_and_gdals_names);
    tcase_add_test(tests, commas_between_values_pass);
    tcase_add_test(tests, a_decimal_comma_gets_a_hint);
    tcase_add_test(tests, typed_values_give_the_same_cells);
    tcase_add_test(tests, an_npz_archive_is_named);
    tcase_add_test(tests, an_oversized_footprint_is_refused_from_its_header);
}
