/* Many inputs into one folder: what is written, skipped and refused. */
#include "cli/folders.h"
#include "cli/running.h"

#include <fcntl.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE_FILE MAXIMUM "--output-dir out a.npy"

START_TEST(a_bad_file_is_reported_and_the_rest_finish)
{
    write_tiles(3);
    write_text("cut.npy", "\x93NUMPY\x01");
    ck_assert_int_eq(mkfifo("pipe.npy", S_IRWXU), 0);
    const test_process run = run_folder(
        MAXIMUM "a.npy cut.npy b.npy gone.npy pipe.npy c.npy --output-dir new/out/ --jobs 2",
        "new/out/a.npy new/out/b.npy new/out/c.npy||cut.npy gone.npy pipe.npy");
    assert_contains(run.err, "cannot read 'cut.npy'");
    assert_contains(run.out, "cannot read 'gone.npy': No such file");
    assert_contains(run.err, "3 written, 0 skipped, 3 failed");
    assert_contains(run.out, "\"tiles\": 3");
    for (int i = 0; i < 3; i++)
        assert_filtered(test_format("new/out/%c.npy", 'a' + i), i);
    ck_assert_uint_eq(count_matches("new/out/*"), 3);
    ck_assert_uint_eq(count_matches("new/out/.clplace-*"), 0);
}
END_TEST

START_TEST(a_second_run_does_only_what_is_missing)
{
    write_tiles(3);
    run_silently(MAXIMUM "--output-dir out a.npy b.npy");
    ck_assert_int_eq(unlink("out/b.npy"), 0);
    /* None of these options changes a result. */
    run_folder("filter maximum --size=3 --cval 0 --nan omit --device cpu --memory-limit 64M "
               "--output-dir out a.npy b.npy c.npy",
               "out/b.npy out/c.npy|out/a.npy|");
    const test_process run = run_folder(ONE_FILE " b.npy", "|out/a.npy out/b.npy|");
    assert_contains(run.err, "2 skipped");
    assert_filtered("out/b.npy", 1);
    run_folder(ONE_FILE " b.npy --overwrite", "out/a.npy out/b.npy||");
}
END_TEST

START_TEST(update_makes_what_is_stale_or_missing_and_keeps_what_has_no_record)
{
    write_tiles(4);
    run_silently(ONE_FILE " b.npy");
    npy_write("b.npy", tile(9));
    write_text("out/d.npy", "mine");
    const test_process run =
        run_folder(ONE_FILE " b.npy c.npy d.npy --update", "out/b.npy out/c.npy|out/a.npy|d.npy");
    assert_contains(run.err, "has been changed since; give --overwrite to replace it");
    assert_filtered("out/b.npy", 9);
    ck_assert_str_eq(test_read_file("out/d.npy", NULL), "mine");
}
END_TEST

START_TEST(every_parameter_makes_an_output_stale)
{
    static const char *const changes[] = {
        "maximum --size 5",
        "minimum --size 3",
        "maximum --size 3 --mode wrap",
        "maximum --size 3 --cval nan",
        "maximum --size 3 ! maximum --size 3",
        "maximum --size 3 --residual",
        "maximum --size 3 --dtype float64",
        "maximum --size 3 --nan fill",
        "maximum --size 3 --nodata 7",
        "maximum --size 3 --nodata-out -inf",
        "maximum --size 3 --co A=B",
    };
    write_tiles(1);
    run_silently(ONE_FILE);
    for (size_t i = 0; i < CLP_COUNT(changes); i++) {
        const test_process run =
            run_folder(test_format("filter %s --output-dir out a.npy", changes[i]), "||a.npy");
        assert_contains(run.err, "'out/a.npy' is stale: it was made with other parameters");
    }
    assert_filtered("out/a.npy", 0);
}
END_TEST

START_TEST(a_footprint_counts_by_its_cells)
{
    write_tiles(1);
    const array footprint = ARRAY_2D(CLPLACE_UINT8, 3, 3);
    npy_write("f.npy", footprint);
    npy_write("g.npy", footprint);
    run_silently("filter maximum --footprint f.npy --output-dir out a.npy");
    run_folder("filter maximum --footprint g.npy --output-dir out a.npy", "|out/a.npy|");
    array_set(footprint, 8, 0);
    npy_write("f.npy", footprint);
    run_folder("filter maximum --footprint f.npy --output-dir out a.npy", "||a.npy");
}
END_TEST

START_TEST(an_input_counts_by_its_bytes)
{
    write_tiles(1);
    run_silently(ONE_FILE);
    make_folder("copy");
    npy_write("copy/a.npy", tile(0));
    run_folder(MAXIMUM "--output-dir out copy/a.npy", "|out/a.npy|");

    struct stat old;
    ck_assert_int_eq(stat("a.npy", &old), 0);
    npy_write("a.npy", tile(1));
    ck_assert_int_eq(utimensat(AT_FDCWD, "a.npy", (struct timespec[]){old.st_atim, old.st_mtim}, 0),
                     0);
    assert_contains(run_folder(ONE_FILE, "||a.npy").err, "the input has changed");
    assert_filtered("out/a.npy", 0);
    run_folder(ONE_FILE " --overwrite", "out/a.npy||");
    assert_filtered("out/a.npy", 1);
    run_folder(ONE_FILE, "|out/a.npy|");
}
END_TEST

START_TEST(an_output_that_its_record_does_not_vouch_for_is_kept)
{
    write_tiles(3);
    run_silently(ONE_FILE " b.npy c.npy");
    npy_write("out/a.npy", tile(7));
    ck_assert_int_eq(unlink("out/.b.npy.clplace"), 0);
    json_t *record = json_load_file("out/.c.npy.clplace", 0, NULL);
    ck_assert_int_eq(json_object_set_new(record, "version", json_integer(99)), 0);
    ck_assert_int_eq(json_dump_file(record, "out/.c.npy.clplace", 0), 0);
    json_decref(record);

    const test_process run = run_folder(ONE_FILE " b.npy c.npy", "||a.npy b.npy c.npy");
    assert_contains(run.err, "'out/a.npy' is stale: it has no record");
    assert_contains(run.err, "'out/c.npy' is stale: its record has a version");
    assert_same_array(npy_read("out/a.npy", tile(7)), tile(7));
}
END_TEST

/* Every later release has to know this record, which the first one wrote. */
START_TEST(a_record_of_version_1_is_known)
{
    make_folder("out");
    write_text("a.npy", "input");
    write_text("out/a.npy", "output");
    npy_write("w.npy", (array){CLPLACE_UINT8, 2, {1, 3}, (uint8_t[]){1, 2, 3}});
    write_text("out/.a.npy.clplace",
               "{\"version\": 1, \"clplace\": \"0.1.0\", \"parameters\": {\"steps\": ["
               "{\"op\": \"gaussian\", \"sigma\": [0.1, 2.0], \"mode\": [4], \"cval\": \"nan\"},"
               "{\"op\": \"convolve\", \"weights\": {\"type\": \"uint8\", \"shape\": [1, 3],"
               "\"cells\": \"ac77eb88cbc4b8d4ebce9b7632ae733b\"}}],"
               "\"residual\": true, \"dtype\": \"float64\", \"nan\": \"fill\","
               "\"nodata\": \"-9999\", \"nodata-out\": 0.5, \"co\": [\"A=B\"]},"
               "\"input\": {\"contents\": \"c99c2ada2357494fb848b3844c62a0ec\", \"stamp\": \"\"},"
               "\"context\": null, \"output\": \"71ce91c36771aea4789ea4da0b356269\"}");
    run_folder("filter gaussian --sigma 0.1,2 --mode constant --cval nan ! convolve --weights "
               "w.npy --residual --dtype float64 --nan fill --nodata -9999 --nodata-out 0.5 "
               "--co A=B --output-dir out a.npy",
               "|out/a.npy|");
}
END_TEST

START_TEST(clashes_are_refused_before_any_work)
{
    write_tiles(2);
    make_folder("in");
    make_folder("links");
    npy_write("in/a.npy", tile(2));
    ck_assert(symlink("in", "alias") == 0 && symlink("../in/a.npy", "links/c.npy") == 0);
    assert_refused(MAXIMUM "--output-dir out b.npy a.npy in/a.npy", 2,
                   "'a.npy' and 'in/a.npy' have the same name");
    assert_refused(MAXIMUM "--output-dir out a.tif a.vrt", 2, "'out/a.tif'");

    static const char *const clashes[] = {
        "in in/a.npy",
        "./links/../in/ in/a.npy",
        "alias in/a.npy",
        "in alias/a.npy",
        "links links/c.npy",
        "in/new/.. in/a.npy",
        "in a.npy links/c.npy", /* one input's output is another input */
        "in a.npy ! maximum --footprint in/a.npy",
    };
    for (size_t i = 0; i < CLP_COUNT(clashes); i++)
        assert_refused(test_format(MAXIMUM "--overwrite b.npy --output-dir %s", clashes[i]), 2,
                       "would replace the input");
    ck_assert_uint_eq(count_matches("*/b.npy"), 0);
    assert_same_array(npy_read("in/a.npy", tile(2)), tile(2));
}
END_TEST

START_TEST(a_wrong_command_is_refused_once)
{
    write_tiles(2);
    assert_refused(MAXIMUM "--output-dir out", 2, "INPUT is missing");
    assert_refused(MAXIMUM "--output-dir= a.npy", 2, "the name is empty");
    assert_refused(MAXIMUM "--jobs 2 a.npy c.npy", 2, "--jobs needs --output-dir");
    assert_refused(ONE_FILE " --jobs 0", 2, "not from 1 to 256");
    assert_refused(ONE_FILE " b.npy --memory-limit lots", 2, "lots");
    assert_refused(MAXIMUM "--output-dir b.npy a.npy", 1, "'b.npy' is not a folder");
    assert_refused("filter-worker maximum --size 3 a.npy c.npy", 2, "only 'clplace filter");
}
END_TEST

START_TEST(names_may_have_spaces_accents_and_stray_bytes)
{
    make_folder("relev\xC3\xA9 2024");
    npy_write("relev\xC3\xA9 2024/\xC4\x8Drna \"g\" %n.npy", tile(0));
    npy_write("caf\xE9.npy", tile(1));
    const char *line = MAXIMUM "--output-dir 'sortie \xC3\xA0' caf\xE9.npy "
                               "'relev\xC3\xA9 2024/\xC4\x8Drna \"g\" %n.npy'";
    const char *names =
        "sortie \xC3\xA0/caf\xEF\xBF\xBD.npy sortie \xC3\xA0/\xC4\x8Drna \"g\" %n.npy";
    run_folder(line, test_format("%s||", names));
    run_folder(line, test_format("|%s|", names));
    assert_filtered("sortie \xC3\xA0/\xC4\x8Drna \"g\" %n.npy", 0);
    assert_filtered("sortie \xC3\xA0/caf\xE9.npy", 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    tcase_add_test(tests, a_bad_file_is_reported_and_the_rest_finish);
    tcase_add_test(tests, a_second_run_does_only_what_is_missing);
    tcase_add_test(tests, update_makes_what_is_stale_or_missing_and_keeps_what_has_no_record);
    tcase_add_test(tests, every_parameter_makes_an_output_stale);
    tcase_add_test(tests, a_footprint_counts_by_its_cells);
    tcase_add_test(tests, an_input_counts_by_its_bytes);
    tcase_add_test(tests, an_output_that_its_record_does_not_vouch_for_is_kept);
    tcase_add_test(tests, a_record_of_version_1_is_known);
    tcase_add_test(tests, clashes_are_refused_before_any_work);
    tcase_add_test(tests, a_wrong_command_is_refused_once);
    tcase_add_test(tests, names_may_have_spaces_accents_and_stray_bytes);
}
