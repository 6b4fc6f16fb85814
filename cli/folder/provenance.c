#include "folder/provenance.h"

#include "folder/context_stamp.h"
#include "folder/parameters.h"
#include "folder/record_v1.h"
#include "folder/survey.h"
#include "formats/record.h"
#include "message.h"
#include "raster/graph.h"
#include "raster/picture.h"

#include <clplace/clplace.h>

#include <sys/stat.h>

/* What is known of one output. The digests of its context are empty until they are needed. */
typedef struct entry {
    cli_provenance *provenance;
    cli_identity *identity; /* This is the input's. */
    cli_record_subject subject;
    cli_range range;  /* There is none if the output is no picture. */
    json_t *geometry; /* It is NULL if the output uses none. */
    clp_digest context_stamp, context_cells;
} entry;

clplace_status cli_provenance_open(cli_provenance *provenance, const cli_filter_request *request)
{
    *provenance = (cli_provenance){request, .stamps = json_object()};
    bool is_ok = provenance->stamps != NULL;
    for (int i = 0; i < request->chain.output_count; i++) {
        provenance->parameters[i] = cli_parameters_json(request, i);
        is_ok &= provenance->parameters[i] != NULL;
    }
    return is_ok ? CLPLACE_OK : clp_fail_host_memory();
}

void cli_provenance_clear(cli_provenance *provenance)
{
    for (int i = 0; i < CLI_MAX_BRANCHES; i++)
        json_decref(provenance->parameters[i]);
    json_decref(provenance->stamps);
    cli_identity_clear(&provenance->context_v1);
    *provenance = (cli_provenance){0};
}

static clplace_status stamp_context(entry *self)
{
    const cli_record_subject *subject = &self->subject;
    if (*self->context_stamp.hex)
        return CLPLACE_OK;
    return cli_context_stamp(subject->input, subject->request, &subject->halo,
                             self->provenance->stamps, &self->context_stamp);
}

static clplace_status read_context(entry *self)
{
    const cli_record_subject *subject = &self->subject;
    if (*self->context_cells.hex)
        return CLPLACE_OK;
    CLP_TRY(cli_filter_input_open(subject->input, subject->request));
    const clplace_status status =
        cli_context_digest(&subject->input->context, &subject->halo, &self->context_cells);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", subject->input->path);
    return status;
}

/* Reads the halo only if its files have been touched, moved or copied since. */
static clplace_status compare_context(entry *self, const json_t *recorded, bool *is_same)
{
    *is_same = !self->subject.has_context && json_is_null(recorded);
    if (!self->subject.has_context || !json_is_object(recorded))
        return CLPLACE_OK;
    CLP_TRY(stamp_context(self));
    *is_same = cli_json_has_digest(recorded, "stamp", &self->context_stamp);
    if (*is_same)
        return CLPLACE_OK;
    CLP_TRY(read_context(self));
    *is_same = cli_json_has_digest(recorded, "cells", &self->context_cells);
    return CLPLACE_OK;
}

/* Whether CMYK is read as inks depends on all branches of a run. */
static bool has_same_inks(const json_t *record)
{
    const json_t *inks = json_object_get(record, "inks");
    return !inks || json_is_true(inks) == cli_sources_have_inks();
}

/* *reason stays NULL for a finished output. */
static clplace_status judge(entry *self, const json_t *record, const char **reason)
{
    cli_provenance *provenance = self->provenance;
    const json_int_t version = json_integer_value(json_object_get(record, "version"));
    if (version < 1 || version > CLI_RECORD_VERSION)
        *reason = "its record has a version that this clplace does not know";
    else if (!json_equal(json_object_get(record, "parameters"),
                         provenance->parameters[self->subject.number]))
        *reason = "it was made with other parameters";
    else if (version == 1)
        return cli_record_v1_judge(record, &self->subject, &provenance->context_v1, reason);
    else if (!cli_identity_matches(self->identity, json_object_get(record, "input")))
        *reason = CLI_INPUT_HAS_CHANGED;
    else if (self->geometry &&
             !cli_geometry_json_matches(json_object_get(record, "geometry"), self->geometry))
        *reason = "it was made with another cell size or unit of height";
    else if (self->range.origin && !cli_range_equals(cli_recorded_range(record), self->range))
        *reason = "it was stretched over another range";
    else if (!has_same_inks(record))
        *reason = cli_sources_have_inks() ? "its input was read as RGB, and not as CMYK"
                                          : "its input was read as CMYK, and not as RGB";
    if (*reason)
        return CLPLACE_OK;
    bool is_same = false;
    CLP_TRY(compare_context(self, json_object_get(record, "context"), &is_same));
    if (!is_same)
        *reason = self->subject.has_context
                      ? CLI_CONTEXT_HAS_CHANGED
                      : "it was made with neighbours or a --context that this run lacks";
    return CLPLACE_OK;
}

static json_t *context_json(const entry *self)
{
    if (!self->subject.has_context)
        return json_null();
    return json_pack("{s:s, s:s}", "cells", self->context_cells.hex, "stamp",
                     self->context_stamp.hex);
}

/* A range that was found on holes or on a lake would not suit the tiles that come later. */
static bool is_provisional(cli_range range)
{
    return range.origin == CLI_RANGE_OF_NO_CELLS || range.origin == CLI_RANGE_OF_EXTREMES;
}

static clplace_status make_record(entry *self, char **text)
{
    cli_filter_input *input = self->subject.input;
    CLP_TRY(cli_identity_read(self->identity));
    CLP_TRY(cli_filter_input_open(input, self->subject.request));
    if (self->subject.has_context) {
        CLP_TRY(stamp_context(self));
        CLP_TRY(read_context(self));
    }
    json_t *parameters = self->provenance->parameters[self->subject.number];
    json_t *record = json_pack("{s:i, s:s, s:O, s:{s:s, s:s}, s:o}",     //
                               "version", CLI_RECORD_VERSION,            //
                               "clplace", clplace_version(),             //
                               "parameters", parameters,                 //
                               "input",                                  //
                               "contents", self->identity->contents.hex, //
                               "stamp", self->identity->stamp.hex,       //
                               "context", context_json(self));
    if ((!self->geometry || json_object_set(record, "geometry", self->geometry) == 0) &&
        (!self->range.origin ||
         json_object_set_new(record, "range", cli_range_json(self->range)) == 0) &&
        (!input->source->raster.is_cmyk ||
         json_object_set_new(record, "inks", json_boolean(cli_sources_have_inks())) == 0) &&
        (!is_provisional(self->range) ||
         json_object_set_new(record, "provisional_range", json_true()) == 0))
        *text = cli_record_text(record);
    json_decref(record);
    return *text ? CLPLACE_OK : clp_fail_host_memory();
}

/* The message suggests --overwrite only if that would not be refused in turn. */
static clplace_status refuse(const entry *self, const char *reason, bool has_record)
{
    const cli_filter_input *input = self->subject.input;
    cli_raster_files files = {input->path, NULL};
    cli_protection inputs = {&files, input->mosaic ? &input->mosaic->files : NULL};
    const char *owner;
    const clplace_status status = cli_protection_find(&inputs, self->subject.path, &owner);
    json_decref(files.set);
    CLP_TRY(status);
    if (owner)
        return cli_fail("cannot write '%s': it is a part of %s; give another --output-dir",
                        self->subject.path, owner);
    return cli_fail("'%s' is stale: %s; give %s to replace it", self->subject.path, reason,
                    has_record ? "--update or --overwrite" : "--overwrite");
}

static clplace_status consult(entry *self, cli_decision *decision)
{
    const cli_filter_request *request = self->provenance->request;
    struct stat facts;
    decision->may_overwrite = request->overwrite;
    if (request->overwrite || lstat(self->subject.path, &facts) != 0 || S_ISDIR(facts.st_mode))
        return make_record(self, &decision->record);

    const char *reason;
    json_t *earlier = cli_record_load(self->subject.path, &reason);
    const bool has_record = earlier != NULL;
    const clplace_status status = reason ? CLPLACE_OK : judge(self, earlier, &reason);
    json_decref(earlier);
    if (status != CLPLACE_OK || !reason)
        return status;
    if (!request->update || !has_record)
        return refuse(self, reason, has_record);
    decision->may_overwrite = true;
    return make_record(self, &decision->record);
}

static bool is_same_halo(const cli_halo *a, const cli_halo *b)
{
    return a->reach[0] == b->reach[0] && a->reach[1] == b->reach[1] && a->wraps[0] == b->wraps[0] &&
           a->wraps[1] == b->wraps[1];
}

/* Outputs with one halo have the same context, which then need not be read again. */
static void reuse_context(entry *self, const entry *first)
{
    for (const entry *other = first; other < self; other++) {
        if (*other->context_cells.hex && is_same_halo(&other->subject.halo, &self->subject.halo))
            self->context_cells = other->context_cells;
    }
}

/* Apart from its inks, an output's record is the same whichever other branches run beside it. */
static clplace_status consult_about(entry *self, const entry *first, const cli_geometry *geometry,
                                    cli_decision *decision)
{
    cli_record_subject *subject = &self->subject;
    const cli_neighbours *neighbours = subject->input->neighbours;
    const cli_traits traits = cli_chain_traits(&subject->request->chain, cli_only(subject->number));
    subject->halo = cli_request_halo(subject->request, cli_only(subject->number), *geometry);
    reuse_context(self, first);
    subject->has_context =
        subject->input->mosaic ||
        (neighbours && cli_survey_matters(&neighbours->place, &subject->halo, traits));
    self->geometry = traits.uses_cell_size ? cli_geometry_json(geometry, traits) : NULL;
    if (traits.uses_cell_size && !self->geometry)
        return clp_fail_host_memory();
    const clplace_status status = consult(self, decision);
    json_decref(self->geometry);
    return status;
}

clplace_status cli_provenance_consult(cli_provenance *provenance, cli_filter_input *input,
                                      char *const *outputs, const cli_range *ranges,
                                      cli_decision *decisions)
{
    const cli_filter_request *request = provenance->request;
    cli_identity identity;
    cli_geometry geometry;
    entry entries[CLI_MAX_BRANCHES];
    clplace_status status = cli_identity_open(&identity, input->path, CLI_RECORD_VERSION);
    if (status == CLPLACE_OK)
        status = cli_filter_input_geometry(input, request, &geometry);
    for (int i = 0; i < request->chain.output_count && status == CLPLACE_OK; i++) {
        entries[i] =
            (entry){provenance, &identity, .subject = {request, input, i, .path = outputs[i]}};
        if (cli_picture_is_possible(request, i, outputs[i]))
            entries[i].range = ranges[i];
        status = consult_about(&entries[i], entries, &geometry, &decisions[i]);
    }
    cli_identity_clear(&identity);
    return status;
}
