#include "raster/steps.h"

#include "base/text.h"
#include "formats/format.h"
#include "message.h"
#include "ops/filter/step.h"
#include "ops/window/stage.h"

#include <stdlib.h>

const clp_filter_info *cli_filter_named(const char *name)
{
    for (size_t i = 0; i < clp_filter_count; i++) {
        if (clp_text_matches(name, clp_filters[i].name))
            return &clp_filters[i];
    }
    return NULL;
}

const clp_parameter *cli_parameter_named(const char *word)
{
    for (size_t i = 0; i < clp_parameter_count; i++) {
        if (cli_word_names(word, clp_parameters[i].name))
            return &clp_parameters[i];
    }
    return NULL;
}

clplace_status cli_fail_no_filter(const char *problem)
{
    char names[CLP_MESSAGE_SIZE] = "";
    for (size_t i = 0; i < clp_filter_count; i++) {
        const char *separator = i + 1 < clp_filter_count ? ", " : " or ";
        clp_text_append(names, sizeof names, "%s%s", i ? separator : "", clp_filters[i].name);
    }
    return clp_fail_argument("%s; expected %s", problem, names);
}

clplace_status cli_chain_init(cli_chain *chain, size_t words)
{
    *chain = (cli_chain){.steps = calloc(words + 1, sizeof *chain->steps),
                         .files = calloc(words + 1, sizeof *chain->files)};
    return chain->steps && chain->files ? CLPLACE_OK : clp_fail_host_memory();
}

void cli_chain_clear(cli_chain *chain)
{
    for (size_t i = 0; i < chain->file_count; i++) {
        clplace_array_release(chain->files[i].array);
        free(chain->files[i].cells);
    }
    free(chain->files);
    free(chain->steps);
}

clplace_status cli_chain_add(cli_chain *chain, const char *name)
{
    const clp_filter_info *filter = cli_filter_named(name);
    if (!filter) {
        char problem[CLP_MESSAGE_SIZE / 2] = "";
        clp_text_append(problem, sizeof problem, "unknown operation '%s'", name);
        return cli_fail_no_filter(problem);
    }
    chain->steps[chain->step_count++] = clplace_step_default(filter->op);
    return CLPLACE_OK;
}

/* Reads items separated by commas into `values`, whose elements have `size` bytes. */
static clplace_status read_list(const char *text, cli_reader read, void *values, size_t size,
                                int64_t *count)
{
    char *copy = strdup(text);
    if (!copy)
        return clp_fail_host_memory();
    clplace_status status = CLPLACE_OK;
    *count = 0;
    for (char *rest = copy; rest && status == CLPLACE_OK; ++*count) {
        if (*count < CLPLACE_MAX_RANK)
            status = read(strsep(&rest, ","), (char *)values + (size_t)*count * size);
        else
            status = clp_fail_argument("'%s' has more than %d values", text, CLPLACE_MAX_RANK);
    }
    free(copy);
    return status;
}

static clplace_status read_reals(const char *text, void *field)
{
    clplace_reals *list = field;
    return read_list(text, cli_read_real, list->values, sizeof list->values[0], &list->count);
}

static clplace_status read_integers(const char *text, void *field)
{
    clplace_integers *list = field;
    return read_list(text, cli_read_integer, list->values, sizeof list->values[0], &list->count);
}

static clplace_status read_mode(const char *text, void *field)
{
    clplace_mode mode = CLPLACE_MODE_REFLECT;
    CLP_TRY(clp_mode_from_name(text, &mode));
    *(int64_t *)field = mode;
    return CLPLACE_OK;
}

static clplace_status read_modes(const char *text, void *field)
{
    clplace_integers *list = field;
    return read_list(text, read_mode, list->values, sizeof list->values[0], &list->count);
}

/* The library would take -1 for "not given". */
static clplace_status read_extent(const char *text, void *field)
{
    CLP_TRY(cli_read_integer(text, field));
    return *(int64_t *)field < 0 ? clp_fail_argument("'%s' is negative", text) : CLPLACE_OK;
}

cli_option cli_parameter_option(const clp_parameter *parameter)
{
    static const cli_reader readers[] = {
        [CLP_PARAMETER_REAL] = cli_read_real, [CLP_PARAMETER_REALS] = read_reals,
        [CLP_PARAMETER_EXTENT] = read_extent, [CLP_PARAMETER_INTEGERS] = read_integers,
        [CLP_PARAMETER_MODES] = read_modes,   [CLP_PARAMETER_ARRAY] = cli_read_text,
    };
    return (cli_option){parameter->name, parameter->placeholder, parameter->help,
                        readers[parameter->kind], 0};
}

clplace_status cli_chain_read(cli_chain *chain, const clp_parameter *parameter, const char *word,
                              cli_arguments *arguments)
{
    clplace_step *step = &chain->steps[chain->step_count - 1];
    const clp_filter_info *filter = clp_filter_find(step->op);
    if (!(filter->groups & parameter->group))
        return clp_fail_argument("%s takes no --%s; see 'clplace filter %s --help'", filter->name,
                                 parameter->name, filter->name);

    void *field = (char *)step + parameter->offset;
    if (parameter->kind == CLP_PARAMETER_ARRAY) {
        cli_step_file *file = &chain->files[chain->file_count++];
        *file = (cli_step_file){.step = chain->step_count - 1, .parameter = parameter};
        field = (void *)&file->path;
    }
    const cli_option option = cli_parameter_option(parameter);
    return cli_option_read(&option, word, arguments, field);
}

static clplace_status read_array(cli_step_file *file, cli_source *source)
{
    const cli_raster *raster = &source->raster;
    if (raster->band_count != 1)
        return cli_fail("it has %d bands instead of one", raster->band_count);
    const cli_box whole = cli_raster_whole(raster);
    file->cells =
        calloc((size_t)cli_box_cells(&whole, raster->rank) + 1, clplace_type_size(raster->type));
    if (!file->cells)
        return clp_fail_host_memory();
    CLP_TRY(source->format->read(source, 0, &whole, raster->type, file->cells));
    return clplace_array_wrap_const(file->cells, raster->type, raster->rank, raster->shape, NULL,
                                    &file->array);
}

static clplace_status load(cli_step_file *file)
{
    cli_source *source;
    clplace_status status = cli_source_open(file->path, &source);
    if (status == CLPLACE_OK)
        status = read_array(file, source);
    cli_source_close(source);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read the %s '%s'", file->parameter->name, file->path);
    return status;
}

clplace_status cli_chain_complete(cli_chain *chain)
{
    for (size_t i = 0; i < chain->file_count; i++) {
        cli_step_file *file = &chain->files[i];
        CLP_TRY(load(file));
        void *field = (char *)&chain->steps[file->step] + file->parameter->offset;
        *(const clplace_array **)field = file->array;
    }
    for (size_t i = 0; i < chain->step_count; i++)
        CLP_TRY(clp_step_check(&chain->steps[i]));
    return CLPLACE_OK;
}

cli_halo cli_chain_halo(const cli_chain *chain)
{
    cli_halo halo = {{0, 0}, {false, false}};
    for (const clplace_step *step = chain->steps; step < chain->steps + chain->step_count; step++) {
        clp_step_axis axes[CLPLACE_MAX_RANK];
        if (clp_step_read(step, 2, CLPLACE_FLOAT64, axes) != CLPLACE_OK)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            const int64_t after = axes[axis].size - 1 - axes[axis].before;
            halo.reach[axis] += clp_stage_count(step) * clp_max(axes[axis].before, after);
            halo.wraps[axis] |= axes[axis].size > 1 && axes[axis].mode == CLPLACE_MODE_WRAP;
        }
    }
    return halo;
}
