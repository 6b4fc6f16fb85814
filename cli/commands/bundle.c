/* clplace bundle: models in safetensors. */
#include "commands/bundle.h"

#include "base/settings.h"
#include "commands/commands.h"
#include "formats/model_folder.h"
#include "help.h"
#include "message.h"

#include <stdio.h>

#define SEE_HELP "; see 'clplace bundle --help'"

enum {
    ACTION,
    MODEL,
    OUTPUT,
    WORDS
};

static clplace_status read_size(const char *text, void *field)
{
    int64_t *bytes = field;
    *bytes = clp_size_from_text(text);
    return *bytes ? CLPLACE_OK : clp_fail_argument("'%s' is not a size such as 500M or 5G", text);
}

/* A second adapter must not silently take the first one's place. */
static clplace_status read_adapter(const char *text, void *field)
{
    if (*(const char **)field)
        return clp_fail_argument("a merge takes one adapter; merge its result with the next");
    return cli_read_text(text, field);
}

static const cli_option options[] = {
    {"adapter", "DIR", "merge the LoRA adapter in this PEFT folder", read_adapter,
     offsetof(cli_merge_request, adapter)},
    {"shard-size", "SIZE", "write shards of at most this size, and an index", read_size,
     offsetof(cli_merge_request, shard_bytes)},
    {"overwrite", NULL, "replace an existing output", cli_read_flag,
     offsetof(cli_merge_request, overwrite)},
};

static void print_details(const cli_arguments *arguments)
{
    (void)arguments;
    printf("\nMODEL is a .safetensors file, an index of shards, or a folder with either.\n"
           "The prefix 'module.' is dropped from its names.\n"
           "A FOLDER also gets the config and the tokenizer, so that Transformers loads it.\n"
           "\nActions:\n");
    cli_help_row("inspect", "list the tensors and the metadata");
    cli_help_row("merge", "write the tensors again, with an adapter's W += (alpha / r) B A");
}

static clplace_status check_inspect(const char *const *words, const cli_merge_request *request,
                                    const cli_common *common)
{
    if (!words[MODEL] || words[OUTPUT])
        return clp_fail_argument("expected one MODEL to inspect" SEE_HELP);
    if (request->adapter || request->shard_bytes || request->overwrite || common->device ||
        common->memory_limit || common->no_fallback || common->worker >= 0)
        return clp_fail_argument("inspect takes only --json, --quiet and --verbose" SEE_HELP);
    return CLPLACE_OK;
}

static clplace_status check_merge(const char *const *words)
{
    if (!words[OUTPUT])
        return clp_fail_argument("expected MODEL, and OUT" CLI_SAFETENSORS_ENDING
                                 " or a folder" SEE_HELP);
    if (!cli_has_ending(words[OUTPUT], CLI_SAFETENSORS_ENDING) &&
        !cli_names_model_folder(words[OUTPUT]))
        return clp_fail_argument("cannot write '%s': its name must end in " CLI_SAFETENSORS_ENDING
                                 ", or in / for a folder",
                                 words[OUTPUT]);
    return CLPLACE_OK;
}

static clplace_status run(cli_call *call)
{
    cli_merge_request request = {0};
    const char *words[WORDS] = {""};
    CLP_TRY(cli_parse(call, &request, words, WORDS));
    const bool merges = strcmp(words[ACTION], "merge") == 0;
    if (!merges && strcmp(words[ACTION], "inspect") != 0)
        return clp_fail_argument("expected 'inspect' or 'merge'" SEE_HELP);
    CLP_TRY(merges ? check_merge(words) : check_inspect(words, &request, &call->common));
    request.output = words[OUTPUT];
    clplace_runtime *runtime = NULL;
    if (merges)
        CLP_TRY(cli_runtime_open(&call->common, &runtime));

    cli_checkpoint model;
    clplace_status status = cli_checkpoint_open(&model, words[MODEL]);
    if (status == CLPLACE_OK)
        status = merges ? cli_bundle_merge(&model, &request, runtime, &call->common)
                        : cli_bundle_inspect(&model, call->common.json);
    if (status == CLPLACE_OK && !call->common.quiet)
        cli_warnings_print();
    cli_checkpoint_close(&model);
    clplace_runtime_release(runtime);
    /*
     * The library reports a bad file as a wrong argument, which must not give the exit status of
     * wrong usage.
     */
    return status == CLPLACE_ERROR_ARGUMENT ? CLPLACE_ERROR_SYSTEM : status;
}

const cli_command cli_bundle_command = {
    .name = "bundle",
    .summary = "list a model in safetensors, or merge its shards and a LoRA adapter",
    .usage = "inspect MODEL [--json] | merge MODEL [OPTIONS] OUT.safetensors|FOLDER",
    .actions = "inspect merge",
    .common = CLI_TAKES_ALL,
    .options = options,
    .option_count = CLP_COUNT(options),
    .print_details = print_details,
    .run = run,
};
