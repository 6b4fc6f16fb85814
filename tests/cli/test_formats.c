/* The format table itself: boxes in any order, every type, and writes that fail or are cut short.
 */
#include "cli/arrays.h"
#include "formats/commit.h"
#include "formats/format.h"

#ifdef CLI_HAS_GDAL
#include "formats/gdal/support.h"
#endif

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outputs[] = {
    "out.npy",
#ifdef CLI_HAS_GDAL
    "out.tif",
    "out.asc",
#endif
};

/* A copy in progress, from in.npy. */
typedef struct copy {
    cli_source *source;
    cli_staging staging;
    cli_sink *sink;
} copy;

static void copy_open(copy *work, const char *output)
{
    static const char *const no_options[] = {NULL};
    const cli_format *format = NULL;
    assert_ok(cli_source_open("in.npy", &work->source));
    assert_ok(cli_format_for_output(output, NULL, &format));
    assert_ok(cli_staging_open(&work->staging, output, true));
    const cli_sink_plan plan = {.source = work->source,
                                .type = work->source->raster.type,
                                .offset_gain = 1,
                                .options = no_options};
    assert_ok(format->create(&plan, &work->staging, &work->sink));
}

static void *read_box(cli_source *source, const cli_box *box)
{
    void *cells = test_alloc((size_t)cli_box_cells(box, source->raster.rank) * sizeof(cli_cell));
    assert_ok(source->format->read(source, 0, box, source->raster.type, cells));
    return cells;
}

static clplace_status copy_box(copy *work, cli_box box)
{
    return work->sink->format->write(work->sink, 0, &box, read_box(work->source, &box));
}

/* Completes the copy unless `status` is a failure. */
static clplace_status copy_close(copy *work, clplace_status status)
{
    if (status == CLPLACE_OK)
        status = work->sink->format->finish(work->sink);
    if (status == CLPLACE_OK)
        status = cli_staging_commit(&work->staging);
    cli_sink_close(work->sink);
    cli_staging_close(&work->staging);
    cli_source_close(work->source);
    return status;
}

/* The part of `values` on one side of a cut through each axis, by the bits of `corner`. */
static cli_box corner_box(array values, int corner)
{
    cli_box box = {{0}, {0}};
    for (int axis = 0; axis < values.rank; axis++) {
        const int64_t cut = values.shape[axis] / 3;
        const bool is_far = corner >> axis & 1;
        box.start[axis] = is_far ? cut : 0;
        box.extent[axis] = is_far ? values.shape[axis] - cut : cut;
    }
    return box;
}

static void assert_box_holds(cli_source *source, cli_box box, array values)
{
    const array part = {.type = values.type, .cells = read_box(source, &box)};
    for (int64_t i = 0; i < cli_box_cells(&box, values.rank); i++) {
        int64_t index = 0;
        int64_t stride = 1;
        int64_t rest = i;
        for (int axis = values.rank - 1; axis >= 0; stride *= values.shape[axis--]) {
            index += (box.start[axis] + rest % box.extent[axis]) * stride;
            rest /= box.extent[axis];
        }
        ck_assert_ldouble_eq(array_get(part, i), array_get(values, index));
    }
}

static void assert_file_holds(const char *path, array values)
{
    cli_source *source;
    assert_ok(cli_source_open(path, &source));
    ck_assert_int_eq(source->raster.type, values.type);
    ck_assert_mem_eq(source->raster.shape, values.shape, sizeof values.shape);
    for (int corner = 0; corner < 1 << values.rank; corner++)
        assert_box_holds(source, corner_box(values, corner), values);
    cli_source_close(source);
}

static void copy_by_corners(array values, const char *output)
{
    npy_write("in.npy", values);
    copy work;
    copy_open(&work, output);
    for (int corner = (1 << values.rank) - 1; corner >= 0; corner--)
        assert_ok(copy_box(&work, corner_box(values, corner)));
    assert_ok(copy_close(&work, CLPLACE_OK));
    assert_file_holds(output, values);
}

START_TEST(boxes_are_read_and_written_in_any_order)
{
    copy_by_corners(ARRAY_2D(CLPLACE_FLOAT32, 10, 13), outputs[_i]);
    if (!strstr(outputs[_i], ".asc"))
        copy_by_corners(array_filled((array){CLPLACE_INT16, 3, {4, 7, 5}, NULL}, 0), outputs[_i]);
}
END_TEST

START_TEST(boxes_of_fortran_order_come_in_c_order)
{
    int16_t stored[] = {0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11};
    int16_t plain[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
    npy_write_raw("in.npy", 1, "{'descr': '<i2', 'fortran_order': True, 'shape': (3, 4)}", stored,
                  sizeof stored);
    assert_file_holds("in.npy", (array){CLPLACE_INT16, 2, {3, 4}, plain});
}
END_TEST

START_TEST(every_type_keeps_its_extremes)
{
    const array values = ARRAY_2D((clplace_type)_i, 4, 5);
    array_set(values, 0, ref_type_lowest(values.type));
    array_set(values, 1, ref_type_highest(values.type));
    copy_by_corners(values, "out.npy");
#ifdef CLI_HAS_GDAL
    if (CLI_GDAL_HAS_INT64 || (_i != CLPLACE_INT64 && _i != CLPLACE_UINT64))
        copy_by_corners(values, "out.tif");
#endif
}
END_TEST

static void prepare_overwrite(const char *output)
{
    const array values = ARRAY_2D(CLPLACE_FLOAT32, 300, 300);
    for (int64_t i = 0; i < array_count(values); i++)
        array_set(values, i, array_get(values, i) / (long double)(i + 1)); /* hard to compress */
    npy_write("in.npy", values);
    write_text(output, "old");
}

static void assert_nothing_changed(const char *output)
{
    ck_assert_str_eq(folder_listing(), test_format("in.npy %s", output));
    ck_assert_str_eq(test_read_file(output, NULL), "old");
}

/* A size limit fails a write as a full disk does. That for .asc lets its scratch file by. */
START_TEST(a_full_disk_keeps_the_old_file)
{
    prepare_overwrite(outputs[_i]);
    copy work;
    copy_open(&work, outputs[_i]);
    const rlim_t size = strstr(outputs[_i], ".asc") ? 500000 : 100000;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}), 0);
    const clplace_status status = copy_box(&work, cli_raster_whole(&work.source->raster));
    ck_assert_int_eq(copy_close(&work, status), CLPLACE_ERROR_SYSTEM);
    assert_nothing_changed(outputs[_i]);
}
END_TEST

static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGABRT, SIGKILL, 0 /* exit() */};

START_TEST(an_end_in_mid_write_keeps_the_old_file)
{
    prepare_overwrite("out.npy");
    const pid_t child = fork();
    if (child == 0) {
        (void)signal(endings[_i], SIG_DFL);
        (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        static copy work;
        copy_open(&work, "out.npy");
        assert_ok(copy_box(&work, (cli_box){{0, 0}, {100, 300}}));
        (void)kill(getpid(), endings[_i]);
        exit(EXIT_FAILURE);
    }
    int status = 0;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(WIFSIGNALED(status) ? WTERMSIG(status) : 0, endings[_i]);
    ck_assert_str_eq(test_read_file("out.npy", NULL), "old");
    if (endings[_i] != SIGKILL)
        assert_nothing_changed("out.npy");
}
END_TEST

START_TEST(a_file_that_appears_meanwhile_is_not_replaced)
{
    cli_staging staging;
    assert_ok(cli_staging_open(&staging, "out.npy", false));
    write_text(staging.path, "ours");
    write_text("out.npy", "theirs");
    ck_assert_int_eq(cli_staging_commit(&staging), CLPLACE_ERROR_SYSTEM);
    cli_staging_close(&staging);
    ck_assert_str_eq(test_read_file("out.npy", NULL), "theirs");
}
END_TEST

START_TEST(replacing_needs_overwrite_and_works_in_place)
{
    const array input = ARRAY_2D(CLPLACE_FLOAT32, 9, 11);
    npy_write("a.npy", input);
    ck_assert_int_eq(chmod("a.npy", 0640), 0);
    assert_refused("filter maximum --size 3 a.npy a.npy", 1, "it exists; give --overwrite");
    assert_same_array(npy_read("a.npy", input), input);

    run_silently("filter maximum --size 3 a.npy a.npy --overwrite");
    const ref_job job = job_for(input, clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    assert_matches_reference(npy_read("a.npy", input), &job);
    ck_assert_str_eq(folder_listing(), "a.npy");
    struct stat facts;
    ck_assert(stat("a.npy", &facts) == 0 && (facts.st_mode & ACCESSPERMS) == 0640);
}
END_TEST

START_TEST(only_files_are_read_and_replaced)
{
    npy_write("a.npy", ARRAY_2D(CLPLACE_FLOAT32, 9, 11));
    ck_assert(mkdir("folder.npy", S_IRWXU) == 0 && mkfifo("pipe.npy", S_IRWXU) == 0);
    assert_refused("filter maximum --size 3 a.npy gone/b.npy", 1, "its folder does not exist");
    assert_refused("filter maximum --size 3 a.npy folder.npy --overwrite", 1, "it is a folder");
    assert_refused("filter maximum --size 3 a.npy pipe.npy --overwrite", 1, "it is a pipe");
    assert_refused("filter maximum --size 3 pipe.npy b.npy", 1, "it is a pipe");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_test_folder, NULL);
    add_table_test(tests, boxes_are_read_and_written_in_any_order, outputs);
    tcase_add_test(tests, boxes_of_fortran_order_come_in_c_order);
    tcase_add_loop_test(tests, every_type_keeps_its_extremes, CLPLACE_INT8, CLPLACE_FLOAT64 + 1);
    add_table_test(tests, a_full_disk_keeps_the_old_file, outputs);
    add_table_test(tests, an_end_in_mid_write_keeps_the_old_file, endings);
    tcase_add_test(tests, a_file_that_appears_meanwhile_is_not_replaced);
    tcase_add_test(tests, replacing_needs_overwrite_and_works_in_place);
    tcase_add_test(tests, only_files_are_read_and_replaced);
}
