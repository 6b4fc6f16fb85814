/* clplace bundle merge, into a folder and from many shards. */
#include "bundle/models.h"
#include "bundle/safetensors.h"
#include "cli/folders.h"
#include "cli/opens.h"

#include <sys/stat.h>
#include <unistd.h>

/* Each file holds its own path. */
static void write_files(const char *folder, const char *names)
{
    for (char *rest = test_format("%s", names); rest;) {
        const char *path = test_format("%s/%s", folder, strsep(&rest, " "));
        write_text(path, path);
    }
}

static void assert_listing(const char *folder, const char *expected)
{
    char *names = test_format("%s", TEST_RUN("env", "LC_ALL=C", "ls", "-A", folder).out);
    for (char *end; (end = strchr(names, '\n'));)
        *end = end[1] ? ' ' : '\0';
    ck_assert_str_eq(names, expected);
}

#define assert_holds(path, text) ck_assert_str_eq(test_read_file(path, NULL), text)

static void write_base(void)
{
    enter_test_folder();
    make_folder("base");
    write_model("base/model.safetensors", "0.q.weight:3x5 0.k.weight:3x5");
    write_files("base", "config.json tokenizer.json tokenizer_config.json chat_template.jinja");
    write_adapter("lora", "'r': 2", "0.q.lora_A.weight:2x5 0.q.lora_B.weight:3x2");
}

#define USUAL \
    "chat_template.jinja config.json model.safetensors tokenizer.json tokenizer_config.json"

START_TEST(the_folder_gets_no_unmerged_weights)
{
    make_folder("base/original");
    write_files("base", "pytorch_model.bin pytorch_model.bin.index.json consolidated.safetensors "
                        "q4.gguf original/params.json .gitattributes adapter_config.json "
                        "model.safetensors.index.fp16.json LICENSE");
    write_files("lora", "README.md trainer_state.json training_args.bin");
    const test_process run = run_clplace("bundle merge base --adapter lora --json new/Tiny-1.5B");
    assert_contains(run.out, "\"new/Tiny-1.5B/config.json\"");
    assert_listing("new/Tiny-1.5B", "LICENSE " USUAL);
    assert_holds("new/Tiny-1.5B/tokenizer.json", "base/tokenizer.json");
    run_silently("bundle merge base --adapter lora one.safetensors");
    ck_assert_int_eq(TEST_RUN("cmp", "one.safetensors", "new/Tiny-1.5B/model.safetensors").status,
                     0);
}
END_TEST

START_TEST(links_of_the_hubs_cache_are_followed)
{
    make_folder("snapshot");
    ck_assert(symlink("../base/model.safetensors", "snapshot/model.safetensors") == 0 &&
              symlink("../base/config.json", "snapshot/config.json") == 0 &&
              symlink("../base/absent", "snapshot/vocab.txt") == 0);
    assert_refused("bundle merge snapshot out/", 1, "cannot read 'snapshot/vocab.txt'");
    ck_assert_int_eq(unlink("snapshot/vocab.txt"), 0);
    run_silently("bundle merge snapshot/model.safetensors out/");
    struct stat facts;
    ck_assert(lstat("out/config.json", &facts) == 0 && S_ISREG(facts.st_mode));
    assert_holds("out/config.json", "base/config.json");
}
END_TEST

START_TEST(the_adapters_tokenizer_comes_first)
{
    write_files("lora", "tokenizer_config.json");
    run_silently("bundle merge base --adapter lora out");
    assert_listing("out", USUAL);
    assert_holds("out/tokenizer_config.json", "lora/tokenizer_config.json");
    write_files("lora", "tokenizer.model");
    run_silently("bundle merge base --adapter lora --overwrite out");
    assert_listing("out", "config.json model.safetensors tokenizer.model tokenizer_config.json");
}
END_TEST

START_TEST(an_old_model_is_replaced_whole_or_not_at_all)
{
    make_folder("out");
    write_files("out", "added_tokens.json generation_config.json notes.txt");
    assert_refused("bundle merge base out", 1, "'out/added_tokens.json' exists");
    run_silently("bundle merge base --shard-size 1 --overwrite out");
    const char *sharded = "chat_template.jinja config.json model-00001-of-00002.safetensors "
                          "model-00002-of-00002.safetensors model.safetensors.index.json "
                          "notes.txt tokenizer.json tokenizer_config.json";
    assert_listing("out", sharded);
    write_text("base/config.json", "new");
    assert_refused("bundle merge base --adapter lora --device gpu:9 --overwrite out", 1, "gpu:9");
    assert_listing("out", sharded);
    assert_holds("out/config.json", "base/config.json");
    ck_assert_int_eq(unlink("out/notes.txt"), 0);
    run_silently("bundle merge out --overwrite out/");
    assert_listing("out", USUAL);
}
END_TEST

START_TEST(an_unfit_folder_is_refused)
{
    assert_refused("bundle merge base --adapter lora --overwrite lora", 1,
                   "holds an adapter_config");
    write_text("file", "");
    assert_refused("bundle merge base --overwrite file/", 1, "not a folder");
    assert_refused("bundle merge base out.gguf", 2, "or in / for a folder");
}
END_TEST

START_TEST(weights_name_their_framework_and_a_missing_config_is_told)
{
    write_raw_model("bare.safetensors", "{'a':{'dtype':'U8','shape':[1],'data_offsets':[0,1]}}",
                    NULL, 1);
    write_files(".", "notes.txt train.py tokenizer.json");
    assert_contains(run_clplace("bundle merge bare.safetensors out/").err, "no config.json");
    assert_listing("out", "model.safetensors tokenizer.json");
    assert_contains(run_clplace("bundle inspect out").out, "format: pt");
}
END_TEST

START_TEST(shards_are_opened_in_turn)
{
    const char *map = "";
    for (int i = 0; i < 100; i++) {
        write_model(test_format("%d.safetensors", i), test_format("a%d:2 b%d:2 c%d:2", i, i, i));
        map = test_format("%s%s'a%d': '%d.safetensors'", map, i ? "," : "", i, i);
    }
    write_json("index.json", test_format("{'weight_map': {%s}}", map));
    const int watch = opens_watch("50.safetensors");
    const test_process run =
        TEST_RUN("sh", "-c", "ulimit -n 32; exec \"$0\" bundle merge index.json out.safetensors",
                 test_variable("CLPLACE_TEST_PROGRAM"));
    ck_assert_msg(run.status == 0, "%s", run.err);
    ck_assert_int_eq(opens_count(watch), 2);
    assert_contains(run_clplace("bundle inspect out.safetensors").out, "300 tensors");
}
END_TEST

START_TEST(a_shard_that_changes_while_it_is_closed_is_refused)
{
    clp_safetensors file;
    assert_ok(clp_safetensors_open(&file, "base/model.safetensors"));
    clp_safetensors_suspend(&file);
    write_model("base/model.safetensors", "q.weight:3x5");
    ck_assert_int_ne(clp_safetensors_resume(&file), CLPLACE_OK);
    assert_contains(clplace_error_message(), "has changed");
    clp_safetensors_close(&file);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, write_base, NULL);
    tcase_add_test(tests, the_folder_gets_no_unmerged_weights);
    tcase_add_test(tests, links_of_the_hubs_cache_are_followed);
    tcase_add_test(tests, the_adapters_tokenizer_comes_first);
    tcase_add_test(tests, an_old_model_is_replaced_whole_or_not_at_all);
    tcase_add_test(tests, an_unfit_folder_is_refused);
    tcase_add_test(tests, weights_name_their_framework_and_a_missing_config_is_told);
    tcase_add_test(tests, shards_are_opened_in_turn);
    tcase_add_test(tests, a_shard_that_changes_while_it_is_closed_is_refused);
}
