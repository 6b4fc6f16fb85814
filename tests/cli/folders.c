#include "cli/folders.h"

#include "formats/scratch.h"

#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

array tile(int seed)
{
    return array_filled((array){CLPLACE_FLOAT32, 2, {9, 11}, NULL}, seed);
}

void write_tiles(int count)
{
    for (int i = 0; i < count; i++)
        npy_write(test_format("%c.npy", 'a' + i), tile(i));
}

void assert_filtered(const char *path, int seed)
{
    const array input = tile(seed);
    const ref_job job = job_for(input, clplace_step_box(CLPLACE_OP_MAXIMUM, 3));
    assert_matches_reference(npy_read(path, input), &job);
}

static const char *joined(const json_t *result, const char *key)
{
    const json_t *list = json_object_get(result, key);
    ck_assert_msg(json_is_array(list), "no list '%s'", key);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(list); i++)
        text =
            test_format("%s%s%s", text, i ? " " : "", json_string_value(json_array_get(list, i)));
    return text;
}

test_process run_folder(const char *line, const char *expected)
{
    const test_process run = run_clplace(test_format("%s --json", line));
    json_t *result = json_loads(run.out, 0, NULL);
    ck_assert_msg(json_object_get(result, "written"), "%s: %.1000s%.2000s", line, run.out, run.err);
    const char *lists = test_format("%s|%s|%s", joined(result, "written"),
                                    joined(result, "skipped"), joined(result, "failed"));
    json_decref(result);
    ck_assert_msg(strcmp(lists, expected) == 0, "%s: got \"%s\", expected \"%s\": %.2000s", line,
                  lists, expected, run.err);
    ck_assert_int_eq(run.status, expected[strlen(expected) - 1] == '|' ? 0 : 1);
    return run;
}

void make_folder(const char *path)
{
    ck_assert_int_eq(mkdir(path, S_IRWXU), 0);
}

void leave_parked(const char *path)
{
    char folder[PATH_MAX];
    int lock;
    assert_ok(cli_scratch_create(path, folder, &lock));
    write_text(test_format("%s/%s", folder, cli_path_name(path)), "new cells");
    assert_ok(cli_scratch_park(folder, cli_path_name(path)));
    ck_assert_int_eq(close(lock), 0);
}
