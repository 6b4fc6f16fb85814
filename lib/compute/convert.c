#include "compute/convert.h"

#include "base/region.h"
#include "base/text.h"
#include "base/type.h"
#include "cl/sources.h"
#include "compute/walk.h"

#include <math.h>
#include <string.h>

_Static_assert((int)CLP_INT8 == CLPLACE_INT8 && (int)CLP_FLOAT64 == CLPLACE_FLOAT64,
               "the kernels number types as the API does");

clp_encoding clp_encoding_of(clplace_type type, clp_number nodata, bool has_mask)
{
    clp_encoding encoding = {type, .has_nodata = !isnan(nodata), .has_mask = has_mask};
    if (encoding.has_nodata)
        encoding.nodata = clp_type_is_float(type) ? clp_real_field(type, (double)nodata)
                                                  : clp_number_bits(nodata);
    return encoding;
}

bool clp_encoding_is_plain(const clp_encoding *encoding, clp_cell_type type)
{
    return clp_type_is_float(encoding->type) && clplace_type_size(encoding->type) == type &&
           !encoding->has_nodata && !encoding->has_mask;
}

static const struct {
    const char *name;
    int lowest, highest;
} inline_types[CLPLACE_FLOAT64 + 1] = {
    [CLPLACE_INT8] = {"char", INT8_MIN, INT8_MAX},
    [CLPLACE_UINT8] = {"uchar", 0, UINT8_MAX},
    [CLPLACE_INT16] = {"short", INT16_MIN, INT16_MAX},
    [CLPLACE_UINT16] = {"ushort", 0, UINT16_MAX},
    [CLPLACE_FLOAT32] = {"float", 0, 0},
};

bool clp_conversion_pays_inline(const clp_planes *planes, const clp_inline_conversion *conversion)
{
    const clp_encoding *source = &conversion->source;
    const clp_encoding *target = &conversion->target;
    if (planes->type != CLP_CELL_FLOAT || source->has_mask || target->has_mask)
        return false;
    if (clp_encoding_is_plain(source, planes->type) && clp_encoding_is_plain(target, planes->type))
        return false;
    return clp_planes_may_specialise(planes);
}

bool clp_conversion_keeps_elements(const clp_inline_conversion *conversion)
{
    const clp_encoding *source = &conversion->source;
    const clp_encoding *target = &conversion->target;
    return source->type == target->type && !source->has_nodata && !target->has_nodata &&
           !conversion->kept.counts_clipped;
}

void clp_conversion_options(char options[CLP_OPTIONS_SIZE], const clp_inline_conversion *conversion)
{
    clp_text_append(options, CLP_OPTIONS_SIZE, " -DCONVERTS=%d", conversion != NULL);
    if (!conversion)
        return;
    const clplace_type target = conversion->target.type;
    clp_text_append(options, CLP_OPTIONS_SIZE, " -DSOURCE=%s -DTARGET=%s",
                    inline_types[conversion->source.type].name, inline_types[target].name);
    if (!clp_type_is_float(target))
        clp_text_append(options, CLP_OPTIONS_SIZE, " -DTARGET_LOWEST=%d -DTARGET_HIGHEST=%d",
                        inline_types[target].lowest, inline_types[target].highest);
    if (conversion->kept.counts_clipped)
        clp_text_append(options, CLP_OPTIONS_SIZE, " -DCOUNTS_CLIPPED=1");
}

int64_t clp_encoding_float_nodata(const clp_encoding *encoding)
{
    if (encoding->has_nodata && clp_type_is_float(encoding->type))
        return encoding->nodata;
    const float value = encoding->has_nodata ? (float)encoding->nodata : NAN;
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static clp_conversion conversion_of(const clp_planes *planes, const clp_encoding *encoding)
{
    const clp_schedule *schedule = &planes->batch->engine->schedule;
    return (clp_conversion){.count = planes->cell_count,
                            .per_group = schedule->group_size * schedule->elements_per_item,
                            .type = encoding->type,
                            .has_nodata = encoding->has_nodata,
                            .nodata = encoding->nodata,
                            .has_mask = encoding->has_mask};
}

static clplace_status launch(clp_planes *planes, const char *kernel, const char *source,
                             const clp_conversion *job, const clp_argument *arguments, size_t count)
{
    char options[CLP_OPTIONS_SIZE];
    clp_cell_options(options, planes->type, 1, &planes->batch->engine->schedule);
    const clp_program_spec spec = {.kernel = kernel, .source = source, .options = options};
    const int64_t cell_bytes = (int64_t)planes->type * (job->subtracts ? 2 : 1) +
                               (int64_t)clplace_type_size((clplace_type)job->type) + job->has_mask;
    const double cells = (double)job->count;
    clp_batch_note(planes->batch, CLP_FAMILY_CONVERT, planes->type,
                   (clp_work){.bytes = cells * (double)cell_bytes, .operations = cells});
    return clp_batch_launch(planes->batch, &spec, arguments, count,
                            clp_divide_up(job->count, job->per_group));
}

clplace_status clp_decode(clp_planes *planes, const clp_encoding *encoding, cl_mem elements,
                          cl_mem mask, cl_mem target)
{
    const clp_conversion job = conversion_of(planes, encoding);
    const clp_argument arguments[] = {CLP_ARGUMENT(job), CLP_BUFFER_ARGUMENT(elements),
                                      CLP_BUFFER_ARGUMENT(mask), CLP_BUFFER_ARGUMENT(target)};
    return launch(planes, "decode", clp_source_decode, &job, arguments, CLP_COUNT(arguments));
}

clplace_status clp_encode(clp_planes *planes, const clp_encoding *encoding,
                          const clp_kept_cells *kept, cl_mem source, cl_mem original,
                          bool subtracts, cl_mem elements, cl_mem mask)
{
    cl_mem unmarked = NULL;
    if (!clp_type_is_float(encoding->type) && !encoding->has_nodata && !encoding->has_mask)
        CLP_TRY(clp_batch_error_flag(planes->batch,
                                     "the result has missing cells, so an integer output needs a "
                                     "nodata value or a mask",
                                     &unmarked));
    cl_mem clipped = NULL;
    if (kept->counts_clipped)
        CLP_TRY(clp_batch_counter(planes->batch, kept->counter, &clipped));
    clp_conversion job = conversion_of(planes, encoding);
    job.subtracts = subtracts;
    cl_mem minuend = subtracts ? original : source;
    const clp_argument arguments[] = {CLP_ARGUMENT(job),
                                      CLP_ARGUMENT(kept->box),
                                      CLP_BUFFER_ARGUMENT(source),
                                      CLP_BUFFER_ARGUMENT(minuend),
                                      CLP_BUFFER_ARGUMENT(elements),
                                      CLP_BUFFER_ARGUMENT(mask),
                                      CLP_BUFFER_ARGUMENT(unmarked),
                                      CLP_BUFFER_ARGUMENT(clipped)};
    return launch(planes, "encode", clp_source_encode, &job, arguments, CLP_COUNT(arguments));
}
