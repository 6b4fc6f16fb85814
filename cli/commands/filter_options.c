/* The options of `clplace filter` that belong to no operation. */
#include "base/text.h"
#include "commands/filter_line.h"
#include "folder/pool.h"
#include "typed_values.h"

#include <math.h>
#include <string.h>

static clplace_status read_nan_policy(const char *text, void *field)
{
    for (clplace_nan_policy policy = 0; policy <= CLPLACE_NAN_FILL; policy++) {
        if (clp_text_matches(text, cli_nan_policy_name(policy))) {
            *(clplace_nan_policy *)field = policy;
            return CLPLACE_OK;
        }
    }
    return clp_fail_argument("unknown rule '%s'; expected omit, propagate or fill", text);
}

static clplace_status read_branch_name(const char *text, void *field)
{
    if (strcmp(text, "x") == 0 || strcmp(text, "input") == 0)
        return clp_fail_argument("formulas have a meaning of their own for '%s'", text);
    if (!*text || *text == '.' || strchr(text, '/') || strlen(text) >= CLI_NAME_SIZE)
        return clp_fail_argument("'%s' is not 1 to %d bytes without a slash or a leading dot", text,
                                 CLI_NAME_SIZE - 1);
    return cli_read_text(text, field);
}

static clplace_status read_z_factor(const char *text, void *field)
{
    CLP_TRY(cli_read_real(text, field));
    return isnormal(*(double *)field) ? CLPLACE_OK
                                      : clp_fail_argument("'%s' is 0 or not finite", text);
}

static clplace_status read_creation_option(const char *text, void *field)
{
    const char **list = field;
    if (!strchr(text, '=') || text[0] == '=')
        return clp_fail_argument("'%s' is not KEY=VALUE", text);
    for (size_t i = 0; i < CLI_MAX_CREATION_OPTIONS; i++) {
        if (!list[i]) {
            list[i] = text;
            return CLPLACE_OK;
        }
    }
    return clp_fail_argument("it is given more than %d times", CLI_MAX_CREATION_OPTIONS);
}

static clplace_status read_folder(const char *text, void *field)
{
    return *text ? cli_read_text(text, field) : clp_fail_argument("the name is empty");
}

static clplace_status read_context(const char *text, void *field)
{
    cli_filter_request *request = field;
    request->is_alone = strcmp(text, "none") == 0;
    request->context = request->is_alone ? NULL : text;
    return CLPLACE_OK;
}

static clplace_status read_jobs(const char *text, void *field)
{
    int64_t jobs = 0;
    CLP_TRY(cli_read_integer(text, &jobs));
    if (jobs < 1 || jobs > CLI_MAX_JOBS)
        return clp_fail_argument("'%s' is not from 1 to %d", text, CLI_MAX_JOBS);
    *(int *)field = (int)jobs;
    return CLPLACE_OK;
}

#define FIELD(name) offsetof(cli_filter_line, name)

const cli_option cli_filter_options[] = {
    {"name", "NAME", "what calc and --output-dir call the branch that this follows",
     read_branch_name, FIELD(branch_name)},
    {"residual", NULL, "write the input minus the result: local relief", cli_read_flag,
     FIELD(output.residual)},
    {"dtype", "T", "the output's type, by NumPy's or GDAL's name", cli_read_type,
     FIELD(output.dtype)},
    {"stretch", "LOW,HIGH", "write a picture: bytes from 1 at LOW to 255 at HIGH", cli_read_range,
     FIELD(output.stretch)},
    {"colormap", "MAP", "a picture's colours: gray, diverging, sequential or a colour file",
     cli_read_text, FIELD(output.colormap)},
    {"nan", "RULE", "missing cells: omit (default), propagate or fill", read_nan_policy,
     FIELD(request.nan_policy)},
    {"nodata", "V", "the input's nodata, instead of the file's own; none: it has none",
     cli_read_nodata, FIELD(request.nodata)},
    {"alpha", "ROLE", "an alpha band is a mask (default), or data like the other bands",
     cli_read_alpha_role, FIELD(request.alpha)},
    {"nodata-out", "V", "the output's nodata", cli_read_number, FIELD(output.nodata_out)},
    {"cell-size", "DY[,DX]", "a cell's size in metres, instead of the file's own",
     cli_read_cell_size, FIELD(request.cell_size)},
    {"z-factor", "F", "multiply heights by F where they meet lengths", read_z_factor,
     FIELD(request.z_factor)},
    {"format", "NAME", "the outputs' format: NPY, or a GDAL driver such as COG or PNG",
     cli_read_driver, FIELD(request.driver)},
    {"co", "KEY=VALUE", "a GDAL creation option; may be repeated", read_creation_option,
     FIELD(request.creation_options)},
    {"context", "MOSAIC", "take the cells around the input from this mosaic; none: from nowhere",
     read_context, FIELD(request)},
    CLI_SPLIT_OPTION(FIELD(request.split)),
    {"overwrite", NULL, "replace an existing output", cli_read_flag, FIELD(request.overwrite)},
    {"update", NULL, "with --output-dir: replace only the outputs that are stale", cli_read_flag,
     FIELD(request.update)},
    {"output-dir", "DIR", "filter every INPUT, file or folder, into DIR, unless it is done",
     read_folder, FIELD(request.output_dir)},
    {"jobs", "N", "filter N files at a time, spread over the GPUs", read_jobs, FIELD(jobs)},
};
