/* Help, wrong usage, and what the program does without a driver or a home. */
#include "cli/arrays.h"
#include "raster/operations.h"

#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* No input exists, so each of these is also shown to be refused before a file is read. */
static const struct {
    const char *line;
    const char *message;
} wrong_usage[] = {
    {"", "no command given"},
    {"blur", "unknown command 'blur'"},
    {"hillshade a.tif b.png", "write 'clplace filter hillshade'"},
    {"filter hillshade sky-view a.tif b.png c.png", "sky-view needs a '+' before it"},
    {"--sigma 5", "unknown option '--sigma'"},
    {"filter", "an operation is missing; expected gaussian"},
    {"filter blur a.npy b.npy", "unknown operation 'blur'; expected gaussian"},
    {"filter 'two\nlines' a.npy b.npy", "unknown operation 'two lines'"},
    {"filter gaussian --sigma 1", "INPUT and OUTPUT are missing"},
    {"filter gaussian --sigma 1 a.npy", "OUTPUT is missing"},
    {"filter gaussian --sigma 1 2 a.npy b.npy", "found '2', 'a.npy' and 'b.npy'"},
    {"filter gaussian --sigma 1 a.npy b.npy !", "an operation is missing"},
    {"filter gaussian --sigma 1 --residual ! median --size 3 a.npy b.npy", "before a '!'"},
    {"filter median --size 3 --nan fill ! median --size 3 --nan omit a.npy b.npy", "whole chain"},
    {"filter std --size 3 --dtype int8 ! std --size 3 --dtype uint8 a.npy b.npy", "whole chain"},
    {"filter median --size 3 --update a.npy b.npy", "--update needs --output-dir"},
    {"filter median --size 3 --update --overwrite --output-dir out a.npy", "give only one"},
    {"filter --sigma 1 gaussian a.npy b.npy", "--sigma must follow the operation"},
    {"filter gaussian --sig 1 a.npy b.npy", "unknown option '--sig'"},
    {"filter gaussian a.npy b.npy", "needs a sigma"},
    {"filter gaussian a.npy b.npy --sigma", "--sigma needs a value"},
    {"filter gaussian --sigma --residual a.npy b.npy", "--sigma needs a value"},
    {"filter gaussian --sigma a.npy b.npy", "--sigma: 'a.npy' is not a number"},
    {"filter gaussian --sigma 1, a.npy b.npy", "--sigma: '' is not a number"},
    {"filter gaussian --sigma 1e999 a.npy b.npy", "out of range"},
    {"filter gaussian --sigma -1 a.npy b.npy", "sigma is -1"},
    {"filter gaussian --sigma nan a.npy b.npy", "finite"},
    {"filter gaussian --sigma 1,1,1,1,1,1,1,1,1 a.npy b.npy", "more than 8 values"},
    {"filter gaussian --size 3 a.npy b.npy", "gaussian takes no --size"},
    {"filter uniform --size 0 a.npy b.npy", "size"},
    {"filter uniform --size 2.5 a.npy b.npy", "'2.5' is not a whole number"},
    {"filter uniform --size 99999999999999999999 a.npy b.npy", "out of range"},
    {"filter minimum --size 3 --disk 2 a.npy b.npy", "size"},
    {"filter minimum --size 3 --disk -1 a.npy b.npy", "--disk: '-1' is negative"},
    {"filter minimum --size 3 --mode edge a.npy b.npy", "unknown mode 'edge'"},
    {"filter minimum --size 3 ! uniform a.npy b.npy", "uniform"},
    {"filter minimum --size 3 --dtype half a.npy b.npy", "unknown type 'half'"},
    {"filter minimum --size 3 --nan skip a.npy b.npy", "unknown rule 'skip'"},
    {"filter minimum --size 3 --nodata void a.npy b.npy", "--nodata: 'void' is not a number"},
    {"filter minimum --size 3 --residual=no a.npy b.npy", "--residual takes no value"},
    {"filter minimum --size 3 --co LZW a.npy b.npy", "'LZW' is not KEY=VALUE"},
    {"filter minimum --size 3 --worker -1 a.npy b.npy", "--worker: '-1' is not between"},
    {"filter minimum --size 3 --memory-limit lots a.npy b.npy", "memory limit 'lots'"},
    {"filter statistics a.npy b.npy", "unknown operation 'statistics'"},
    {"filter gaussian --sigma 1 --zero-sum-derivatives a.npy b.npy", "unknown option"},
    {"filter slope + a.npy b.npy", "unknown operation 'a.npy'"},
    {"filter slope + slope a.npy b.npy", "2 branches need INPUT and 2 OUTPUTs"},
    {"filter slope + slope a.npy b.npy c.npy d.npy", "but 4 names are given"},
    {"filter slope --name a + tri --name a --output-dir out a.npy", "share the subfolder 'a'"},
    {"filter sky-view --radius 10ft a.npy b.npy", "'10ft' is not a number of cells, or metres"},
    {"filter sky-view --radius 0 a.npy b.npy", "radius is 0"},
    {"filter slope + median a.npy b.npy c.npy", "branch 2: median needs a size"},
    {"filter slope + slope a.npy b.npy ./b.npy", "the same file as the output 'b.npy'"},
    {"filter slope + slope --output-dir out a.npy", "share the subfolder 'slope'"},
    {"filter slope + std --size 3 ! slope a.npy b.npy", "slope takes one input, and cannot follow"},
    {"filter slope + std --size 3 ! calc --expr x a.npy b.npy", "x could be any of the 2"},
    {"filter slope + std --size 3 ! calc --expr y a.npy b.npy", "inputs are input, slope, std"},
    {"filter slope + std --size 3 ! calc --expr slope a.npy b.npy", "no output depends on std"},
    {"filter slope ! calc --expr input a.npy b.npy", "no output depends on slope"},
    {"filter slope + slope ! calc --expr slope a.npy b.npy", "two branches before it are called"},
    {"filter slope --name 2d ! calc --expr x a.npy b.npy", "cannot call a branch '2d'"},
    {"filter slope --name x ! calc --expr x a.npy b.npy", "meaning of their own for 'x'"},
    {"filter slope --name input --output-dir out a.npy", "meaning of their own for 'input'"},
    {"filter slope --name ../up --output-dir out a.npy", "without a slash"},
    {"filter --name steep slope --output-dir out a.npy", "--name must follow"},
    {"filter slope --name steep a.npy b.npy", "--name steep would have no effect"},
    {"filter --dtype uint8 slope + slope a.npy b.npy c.npy", "must follow the branch"},
    {"filter std --size 3 --dtype int8 ! slope + slope a.npy b.npy c.npy", "gives no output"},
    {"filter slope + std --size 3 --residual ! calc --expr slope+std a.npy b.npy", "no output"},
    {"filter slope --nodata-out 1 ! slope --nodata-out 2 a.npy b.npy", "whole chain"},
    {"filter slope ! --dtype int8 slope --dtype uint8 a.npy b.npy", "whole chain"},
    {"filter std --size 3 ! --residual std --size 3 ! std --size 3 a.npy b.npy", "before a '!'"},
    {"filter slope + --residual std --size 3 ! calc --expr slope+std a.npy b.npy", "must follow"},
    {"filter slope ! --name steep slope --output-dir out a.npy", "--name must follow"},
    {"filter slope --residual a.npy b.npy", "slope gives angles"},
    {"filter slope --units percent ! median --size 3 --residual a.npy b.npy", "not heights"},
    {"filter slope --nan omit a.npy b.npy", "--nan would have no effect"},
    {"filter median --size 3 --cell-size 2 a.npy b.npy", "--cell-size would have no effect"},
    {"filter median --size 3m --z-factor 2 a.npy b.npy", "--z-factor would have no effect"},
    {"filter calc --expr x --z-factor 2 a.npy b.npy", "--z-factor would have no effect"},
    {"filter slope --cell-size 1,-1 a.npy b.npy", "'1,-1' is not DY or DY,DX"},
    {"filter slope --cell-size 1,1,1 a.npy b.npy", "'1,1,1' is not DY or DY,DX"},
    {"filter slope --z-factor 0 a.npy b.npy", "'0' is 0 or not finite"},
    {"filter minimum --size 3 a.npy b", "no extension"},
    {"filter minimum --size 3 a.npy b.unknown", "no output format has the extension .unknown"},
};

START_TEST(wrong_usage_has_status_2)
{
    assert_refused(wrong_usage[_i].line, 2, wrong_usage[_i].message);
}
END_TEST

static int count_options(const char *help)
{
    int count = 0;
    for (const char *row = strstr(help, "\n  --"); row; row = strstr(row + 1, "\n  --"))
        count++;
    return count;
}

START_TEST(help_lists_each_filter_with_its_own_options)
{
    assert_contains(run_clplace("--help").out, "\n  filter ");
    const char *overview = run_clplace("help filter").out;
    for (cli_operation next = {0}; cli_operation_next(&next);) {
        assert_contains(overview,
                        test_format("clplace filter %s %s", next.info.name, next.info.example));
        const test_process help = run_clplace(test_format("filter %s --help", next.info.name));
        ck_assert_int_eq(help.status, 0);
        int own = 0;
        for (cli_parameter parameter = {0}; cli_parameter_next(&next, &parameter); own++)
            assert_contains(help.out, test_format("\n  --%s ", parameter.info.name));
        ck_assert_int_eq(count_options(help.out), count_options(overview) + own);
    }
}
END_TEST

START_TEST(version_is_the_librarys)
{
    ck_assert_str_eq(run_clplace("--version").out, test_format("clplace %s\n", clplace_version()));
}
END_TEST

static json_t *run_for_json(const char *line, int status)
{
    const test_process run = run_clplace(line);
    ck_assert_msg(run.status == status, "status %d: %.2000s", run.status, run.err);
    json_t *object = json_loads(run.out, 0, NULL);
    ck_assert_msg(json_is_object(object), "not one JSON object: %.2000s", run.out);
    return object;
}

START_TEST(json_has_the_fixed_fields)
{
    npy_write("in.npy", ARRAY_2D(CLPLACE_FLOAT32, 9, 11));
    json_t *object =
        run_for_json("filter maximum --size 3 --device cpu --verbose in.npy out.npy --json", 0);
    const char *device = NULL;
    int fell_back = 1;
    int programs_built = -1;
    int tiles = 0;
    double seconds = 0;
    ck_assert_int_eq(json_unpack(object, "{s:[s!], s:b, s:i, s:i, s:f, s:n}", "devices", &device,
                                 "fell_back", &fell_back, "programs_built", &programs_built,
                                 "tiles", &tiles, "seconds", &seconds, "predicted_seconds"),
                     0);
    ck_assert_str_eq(device, "cpu");
    ck_assert(!fell_back && programs_built >= 0 && tiles == 1 && seconds > 0);
    json_decref(object);
}
END_TEST

START_TEST(json_reports_a_failure_whatever_the_name_holds)
{
    json_t *object =
        run_for_json("filter maximum --size 3 --json 'h\xF6he \"\xC3\xA9\\.npy' b.npy", 1);
    assert_contains(json_string_value(json_object_get(object, "error")),
                    "'h\xEF\xBF\xBDhe \"\xC3\xA9\\.npy': No such file");
    json_decref(object);
}
END_TEST

START_TEST(no_driver_says_what_to_install)
{
    npy_write("in.npy", ARRAY_2D(CLPLACE_FLOAT32, 9, 11));
    ck_assert_int_eq(mkdir("vendors", S_IRWXU), 0);
    setenv("OCL_ICD_VENDORS", test_path("vendors"), 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_refused("filter maximum --size 3 in.npy out.npy", 1, "pocl-opencl-icd");
}
END_TEST

/* A home below a plain file is unwritable for root too. */
START_TEST(runs_without_a_writable_home)
{
    const array input = ARRAY_2D(CLPLACE_FLOAT32, 9, 11);
    npy_write("in.npy", input);
    setenv("HOME", test_path("in.npy/home"), 1);
    setenv("TMPDIR", test_folder(), 1);
    unsetenv("XDG_CACHE_HOME");
    unsetenv("POCL_CACHE_DIR");
    run_silently("filter maximum --size 3 --quiet in.npy out.npy");

    const ref_job job = job_for(input, clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    assert_matches_reference(npy_read("out.npy", input), &job);
    struct stat cache;
    ck_assert_int_eq(stat(test_format("clplace-pocl-%u", (unsigned)geteuid()), &cache), 0);
    ck_assert_uint_eq(cache.st_mode & ACCESSPERMS, S_IRWXU);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    add_table_test(tests, wrong_usage_has_status_2, wrong_usage);
    tcase_add_test(tests, help_lists_each_filter_with_its_own_options);
    tcase_add_test(tests, version_is_the_librarys);
    tcase_add_test(tests, json_has_the_fixed_fields);
    tcase_add_test(tests, json_reports_a_failure_whatever_the_name_holds);
    tcase_add_test(tests, no_driver_says_what_to_install);
    tcase_add_test(tests, runs_without_a_writable_home);
}
