#include "folder/provenance.h"

#include "folder/context_stamp.h"
#include "folder/parameters.h"
#include "folder/record_v1.h"
#include "formats/record.h"
#include "message.h"
#include "raster/graph.h"

#include <clplace/clplace.h>

#include <sys/stat.h>

/* What is known of one input. The digests of its context are empty until they are needed. */
typedef struct entry {
    cli_provenance *provenance;
    cli_filter_input *input;
    const char *output;
    cli_identity identity;
    clp_digest context_stamp, context_cells;
} entry;

clplace_status cli_provenance_open(cli_provenance *provenance, const cli_filter_request *request)
{
    *provenance = (cli_provenance){request, cli_parameters_json(request), .stamps = json_object()};
    return provenance->parameters && provenance->stamps ? CLPLACE_OK : clp_fail_host_memory();
}

void cli_provenance_clear(cli_provenance *provenance)
{
    json_decref(provenance->parameters);
    json_decref(provenance->stamps);
    cli_identity_clear(&provenance->context_v1);
    *provenance = (cli_provenance){0};
}

static bool has_context(const entry *self)
{
    return self->input->mosaic || self->input->neighbours;
}

static clplace_status stamp_context(entry *self)
{
    if (*self->context_stamp.hex)
        return CLPLACE_OK;
    return cli_context_stamp(self->input, self->provenance->request, self->provenance->stamps,
                             &self->context_stamp);
}

static clplace_status read_context(entry *self)
{
    if (*self->context_cells.hex)
        return CLPLACE_OK;
    const cli_halo halo = cli_request_halo(self->provenance->request);
    CLP_TRY(cli_filter_input_open(self->input, self->provenance->request));
    const clplace_status status =
        cli_context_digest(&self->input->context, &halo, &self->context_cells);
    if (status != CLPLACE_OK)
        clp_error_prefix("cannot read '%s'", self->input->path);
    return status;
}

/* Reads the halo only if its files have been touched, moved or copied since. */
static clplace_status compare_context(entry *self, const json_t *recorded, bool *is_same)
{
    *is_same = !has_context(self) && json_is_null(recorded);
    if (!has_context(self) || !json_is_object(recorded))
        return CLPLACE_OK;
    CLP_TRY(stamp_context(self));
    *is_same = cli_json_has_digest(recorded, "stamp", &self->context_stamp);
    if (*is_same)
        return CLPLACE_OK;
    CLP_TRY(read_context(self));
    *is_same = cli_json_has_digest(recorded, "cells", &self->context_cells);
    return CLPLACE_OK;
}

/* *reason stays NULL for a finished output. */
static clplace_status judge(entry *self, const json_t *record, const char **reason)
{
    cli_provenance *provenance = self->provenance;
    const json_int_t version = json_integer_value(json_object_get(record, "version"));
    if (version < 1 || version > CLI_RECORD_VERSION)
        *reason = "its record has a version that this clplace does not know";
    else if (!json_equal(json_object_get(record, "parameters"), provenance->parameters))
        *reason = "it was made with other parameters";
    else if (version == 1)
        return cli_record_v1_judge(record, provenance->request, self->input, self->output,
                                   &provenance->context_v1, reason);
    else if (!cli_identity_matches(&self->identity, json_object_get(record, "input")))
        *reason = CLI_INPUT_HAS_CHANGED;
    if (*reason)
        return CLPLACE_OK;
    bool is_same = false;
    CLP_TRY(compare_context(self, json_object_get(record, "context"), &is_same));
    if (!is_same)
        *reason = has_context(self)
                      ? CLI_CONTEXT_HAS_CHANGED
                      : "it was made with neighbours or a --context that this run lacks";
    return CLPLACE_OK;
}

static json_t *context_json(const entry *self)
{
    if (!has_context(self))
        return json_null();
    return json_pack("{s:s, s:s}", "cells", self->context_cells.hex, "stamp",
                     self->context_stamp.hex);
}

static clplace_status make_record(entry *self, char **text)
{
    CLP_TRY(cli_identity_read(&self->identity));
    if (has_context(self)) {
        CLP_TRY(stamp_context(self));
        CLP_TRY(read_context(self));
    }
    json_t *record = json_pack("{s:i, s:s, s:O, s:{s:s, s:s}, s:o}",       //
                               "version", CLI_RECORD_VERSION,              //
                               "clplace", clplace_version(),               //
                               "parameters", self->provenance->parameters, //
                               "input",                                    //
                               "contents", self->identity.contents.hex,    //
                               "stamp", self->identity.stamp.hex,          //
                               "context", context_json(self));
    *text = cli_record_text(record);
    json_decref(record);
    return *text ? CLPLACE_OK : clp_fail_host_memory();
}

/* The message suggests --overwrite only if that would not be refused in turn. */
static clplace_status refuse(const entry *self, const char *reason, bool has_record)
{
    cli_raster_files files = {self->input->path, NULL};
    cli_protection inputs = {&files, self->input->mosaic ? &self->input->mosaic->files : NULL};
    const char *owner;
    const clplace_status status = cli_protection_find(&inputs, self->output, &owner);
    json_decref(files.set);
    CLP_TRY(status);
    if (owner)
        return cli_fail("cannot write '%s': it is a part of %s; give another --output-dir",
                        self->output, owner);
    return cli_fail("'%s' is stale: %s; give %s to replace it", self->output, reason,
                    has_record ? "--update or --overwrite" : "--overwrite");
}

static clplace_status consult(entry *self, cli_decision *decision)
{
    const cli_filter_request *request = self->provenance->request;
    struct stat facts;
    decision->may_overwrite = request->overwrite;
    if (request->overwrite || lstat(self->output, &facts) != 0 || S_ISDIR(facts.st_mode))
        return make_record(self, &decision->record);

    const char *reason;
    json_t *earlier = cli_record_load(self->output, &reason);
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

clplace_status cli_provenance_consult(cli_provenance *provenance, cli_filter_input *input,
                                      const char *output, cli_decision *decision)
{
    *decision = (cli_decision){.record = NULL};
    entry self = {provenance, input, .output = output};
    clplace_status status = cli_identity_open(&self.identity, input->path, CLI_RECORD_VERSION);
    if (status == CLPLACE_OK)
        status = consult(&self, decision);
    cli_identity_clear(&self.identity);
    return status;
}
