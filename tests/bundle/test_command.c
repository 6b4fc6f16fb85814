/* clplace bundle. tests/python/test_merge.py compares its results with NumPy's. */
#include "base/json_text.h"
#include "bundle/models.h"
#include "cli/folders.h"
#include "cli/program.h"
#include "formats/commit.h"
#include "formats/staging.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX "model.safetensors.index.json"

static void write_shards(void)
{
    enter_test_folder();
    write_model("one.safetensors", "module.q.weight:3x5 module.steps:1:I32");
    write_model("two.safetensors", "module.k.weight:8x20");
    write_json(INDEX, "{'weight_map': {'module.k.weight': 'two.safetensors', "
                      "'module.q.weight': 'one.safetensors', 'module.steps': 'one.safetensors'}}");
    write_adapter("lora", "'r': 2", "q.lora_A.weight:2x5 q.lora_B.weight:3x2");
}

START_TEST(inspect_lists_a_folder_of_shards)
{
    const test_process run = run_clplace("bundle inspect .");
    ck_assert_str_eq(run.out, "NAME      DTYPE          BYTES  SHAPE\n"
                              "q.weight  F32               60  (3, 5)\n"
                              "steps     I32                4  (1)\n"
                              "k.weight  F32              640  (8, 20)\n\n"
                              "3 tensors in 2 files, 704 bytes\n"
                              "format: pt\n");
    assert_contains(run_clplace("bundle inspect --json " INDEX).out,
                    "\"stored_name\": \"module.steps\"");
}
END_TEST

START_TEST(a_model_is_put_back_after_a_killed_merge)
{
    write_shards();
    leave_parked(INDEX);
    ck_assert_int_eq(run_clplace(_i ? "bundle inspect ." : "bundle inspect " INDEX).status, 0);
}
END_TEST

START_TEST(a_model_is_merged_in_place)
{
    run_silently("bundle merge one.safetensors --adapter lora one.safetensors --overwrite");
    size_t size = 0;
    const char *bytes = test_read_file("one.safetensors", &size);
    float merged[16];
    memcpy(merged, bytes + size - sizeof merged, sizeof merged);
    for (int i = 0; i < 15; i++)
        ck_assert_float_eq(merged[i], model_value(i) + 4 * model_product(i / 5, i % 5, 2, 5));
}
END_TEST

START_TEST(shards_take_the_place_of_a_single_file)
{
    run_silently("bundle merge . out.safetensors");
    assert_refused("bundle merge . --shard-size 100 out.safetensors", 1, "--overwrite");
    run_silently("bundle merge . --shard-size 100 out.safetensors --overwrite");
    const char *listing = folder_listing();
    assert_contains(listing, "out-00001-of-00002.safetensors out-00002-of-00002.safetensors "
                             "out.safetensors.index.json two");
    assert_contains(run_clplace("bundle inspect out.safetensors.index.json").out,
                    "3 tensors in 2 files");
}
END_TEST

START_TEST(no_output_spoils_the_model_or_the_adapter)
{
    assert_refused("bundle merge . two.safetensors --overwrite", 1, "a shard of the model");
    assert_refused("bundle merge . --adapter lora lora/adapter_model.safetensors --overwrite", 1,
                   "is the adapter");
    assert_refused("bundle merge . model.safetensors", 1, INDEX "' exists");
    run_silently("bundle merge . model.safetensors --overwrite");
    ck_assert(!test_file_exists(INDEX) && !test_file_exists("one.safetensors"));
}
END_TEST

#define SHARD(number, count) "out-0000" #number "-of-0000" #count ".safetensors"
#define OUT_INDEX "out.safetensors.index.json"

/* The files whose names start with "out", in order. */
static void assert_outputs(const char *expected)
{
    const char *found = "";
    for (char *rest = test_format("%s", folder_listing()); rest;) {
        const char *name = strsep(&rest, " ");
        if (strncmp(name, "out", strlen("out")) == 0)
            found = test_format("%s%s%s", found, *found ? " " : "", name);
    }
    ck_assert_str_eq(found, expected);
}

/* From another model, and from the very one that is replaced. */
START_TEST(a_new_model_takes_the_place_of_all_the_old_shards)
{
    const char *line = _i ? "bundle merge " OUT_INDEX " out.safetensors --overwrite"
                          : "bundle merge " INDEX " out.safetensors --overwrite";
    run_silently("bundle merge . --shard-size 1 out.safetensors");
    assert_outputs(SHARD(1, 3) " " SHARD(2, 3) " " SHARD(3, 3) " " OUT_INDEX);
    for (int round = 0; round < 2; round++) {
        run_silently(test_format("%s --shard-size 100", line));
        assert_outputs(SHARD(1, 2) " " SHARD(2, 2) " " OUT_INDEX);
    }
    run_silently(line);
    assert_outputs("out.safetensors");
    run_silently("bundle merge " INDEX " copy.safetensors");
    ck_assert_int_eq(TEST_RUN("cmp", "copy.safetensors", "out.safetensors").status, 0);
}
END_TEST

/* An old index may name the new files in other words, and files that are not its model's. */
START_TEST(only_the_old_models_own_shards_are_removed)
{
    ck_assert(mkdir("in", 0700) == 0 && mkdir("in/part", 0700) == 0 &&
              symlink("..", "in/link") == 0);
    const char *const kept[] = {"in/out.safetensors",    "in/notes.txt",    "in/other.safetensors",
                                "in/shared.safetensors", "in/" SHARD(7, 9), "far.safetensors",
                                "in/read.safetensors"};
    for (size_t i = 0; i < CLP_COUNT(kept); i++)
        write_model(kept[i], "a:1 b:1 c:1 d:1 e:1 f:1 g:1");
    write_text("in/notes.txt", "no model");
    write_text("in/damaged.safetensors", "cut short");
    write_model("in/part/deep.safetensors", "h:1");
    write_json("in/second.safetensors.index.json", "{'weight_map': {'c': 'shared.safetensors'}}");
    write_json(
        "in/" OUT_INDEX,
        "{'weight_map': {'a': './out.safetensors', 'b': 'notes.txt', 'x': 'other.safetensors',"
        "'c': 'shared.safetensors', 'd': '../far.safetensors', 'e': 'link/far.safetensors',"
        "'f': 'read.safetensors', 'g': 'damaged.safetensors', 'h': 'part/deep.safetensors',"
        "'i': 'absent.safetensors', 'j': 7, 'k': 'part'}}");
    run_silently("bundle merge in/read.safetensors in/out.safetensors --overwrite");
    for (size_t i = 0; i < CLP_COUNT(kept); i++)
        ck_assert_msg(test_file_exists(kept[i]), "%s is gone", kept[i]);
    ck_assert(!test_file_exists("in/" OUT_INDEX) && !test_file_exists("in/damaged.safetensors") &&
              !test_file_exists("in/part/deep.safetensors"));
}
END_TEST

/* With --overwrite and without, so that no message recommends it. */
START_TEST(no_new_shard_replaces_a_file_that_is_read_or_another_models)
{
    const char *rest =
        _i ? "--shard-size 1 out.safetensors --overwrite" : "--shard-size 1 out.safetensors";
    write_model(SHARD(1, 2), "a:1 b:1");
    assert_refused(test_format("bundle merge " SHARD(1, 2) " %s", rest), 1, "is the model");
    write_json("list.json", "{'weight_map': {'a': '" SHARD(1, 2) "'}}");
    assert_refused(test_format("bundle merge list.json %s", rest), 1, "is a shard of the model");
    ck_assert_int_eq(rename("list.json", "old.safetensors.index.json"), 0);
    assert_refused(test_format("bundle merge one.safetensors %s", rest), 1,
                   "is a shard of 'old.safetensors.index.json'");
    assert_contains(run_clplace("bundle inspect " SHARD(1, 2)).out, "2 tensors");
}
END_TEST

/* The index cannot be moved, since a folder has taken its name. By then the shards have been. */
START_TEST(a_failed_move_puts_the_old_shards_back)
{
    cli_staging staging;
    assert_ok(cli_staging_open(&staging, "index", true));
    write_text(staging.path, "new");
    write_text(test_format("%s/one.safetensors", staging.folder), "new");
    write_text(test_format("%s/three.safetensors", staging.folder), "new");
    assert_ok(cli_staging_retire(&staging, "two.safetensors"));
    write_text("one.safetensors", "old");
    ck_assert_int_eq(chmod("one.safetensors", 0600), 0);
    ck_assert_int_eq(_i ? 0 : mkdir("index", 0700), 0);
    ck_assert_int_eq(cli_staging_commit(&staging), _i ? CLPLACE_OK : CLPLACE_ERROR_SYSTEM);
    cli_staging_close(&staging);
    ck_assert_str_eq(test_read_file("one.safetensors", NULL), _i ? "new" : "old");
    ck_assert(test_file_exists("two.safetensors") == !_i &&
              test_file_exists("three.safetensors") == _i);
    struct stat facts;
    ck_assert(stat("one.safetensors", &facts) == 0 && (facts.st_mode & ACCESSPERMS) == 0600);
}
END_TEST

START_TEST(an_index_of_too_many_values_is_refused)
{
    const size_t count = CLP_MAX_JSON_VALUES + 1;
    test_write_file(INDEX, memset(test_alloc(count), '[', count), count);
    assert_refused("bundle inspect .", 1, "more than 4000000 values");
}
END_TEST

START_TEST(a_failed_write_keeps_the_old_output)
{
    write_text("out.safetensors", "old");
    write_model("two.safetensors", "module.k.weight:60x60");
    const char *before = folder_listing();
    const test_process run =
        TEST_RUN("sh", "-c", "ulimit -f 8; exec \"$0\" bundle merge . out.safetensors --overwrite",
                 test_variable("CLPLACE_TEST_PROGRAM"));
    ck_assert_int_eq(run.status, 1);
    assert_contains(run.err, "cannot write 'out.safetensors': File too large");
    assert_contains(before, folder_listing());
    ck_assert_str_eq(test_read_file("out.safetensors", NULL), "old");
}
END_TEST

static const struct {
    const char *index, *reason;
} bad_indexes[] = {
    {"{'weight_map': {'module.steps': 'absent'}}", "cannot read './absent'"},
    {"{'weight_map': {'x': 'one.safetensors'}}", "puts 'x' in 'one.safetensors', which lacks it"},
    {"{'weight_map': {'x': '../one.safetensors'}}", "outside its folder"},
    {"{'weight_map': {'x': 7}}", "no file name for 'x'"},
    {"{'weight_map': {'steps': 'bare', 'module.q.weight': 'one.safetensors'}}",
     "both would be named 'steps'"},
    {"{'architectures': []}", "no index"},
    {"{'weight_map': ", "bad JSON at line 1"},
};

START_TEST(bad_input_and_wrong_usage_leave_nothing)
{
    assert_refused("bundle", 2, "'inspect' or 'merge'");
    assert_refused("bundle inspect", 2, "one MODEL");
    assert_refused("bundle inspect . --adapter lora", 2, "inspect takes only");
    assert_refused("bundle merge .", 2, "OUT.safetensors");
    assert_refused("bundle merge . out.bin", 2, "must end in .safetensors");
    assert_refused("bundle merge . --shard-size many o.safetensors", 2, "not a size");
    assert_refused("bundle merge . --adapter lora --adapter lora o.safetensors", 2, "one adapter");
    assert_refused("bundle merge one.safetensors two.safetensors", 1, "--overwrite");
    assert_refused("bundle merge two.safetensors --adapter lora o.safetensors", 1,
                   "matches nothing");
    assert_refused("bundle merge . --adapter lora --device gpu:9 o.safetensors", 1, "gpu:9");
    write_model("bare", "steps:1");
    for (size_t i = 0; i < CLP_COUNT(bad_indexes); i++) {
        write_json(INDEX, bad_indexes[i].index);
        assert_refused("bundle merge . o.safetensors", 1, bad_indexes[i].reason);
    }
    ck_assert_int_eq(remove(INDEX), 0);
    assert_refused("bundle inspect .", 1, "holds both");
    ck_assert(remove("one.safetensors") == 0 &&
              rename("two.safetensors", "m-01-of-02.safetensors") == 0);
    assert_refused("bundle inspect .", 1, "but no index");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, write_shards, NULL);
    tcase_add_test(tests, inspect_lists_a_folder_of_shards);
    tcase_add_loop_test(tests, a_model_is_put_back_after_a_killed_merge, 0, 2);
    tcase_add_test(tests, a_model_is_merged_in_place);
    tcase_add_test(tests, shards_take_the_place_of_a_single_file);
    tcase_add_test(tests, no_output_spoils_the_model_or_the_adapter);
    tcase_add_loop_test(tests, a_new_model_takes_the_place_of_all_the_old_shards, 0, 2);
    tcase_add_test(tests, only_the_old_models_own_shards_are_removed);
    tcase_add_loop_test(tests, no_new_shard_replaces_a_file_that_is_read_or_another_models, 0, 2);
    tcase_add_loop_test(tests, a_failed_move_puts_the_old_shards_back, 0, 2);
    tcase_add_test(tests, an_index_of_too_many_values_is_refused);
    tcase_add_test(tests, a_failed_write_keeps_the_old_output);
    tcase_add_test(tests, bad_input_and_wrong_usage_leave_nothing);
}
