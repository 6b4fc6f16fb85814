#include "plan/cost_store.h"

#include "base/fit_json.h"
#include "device/describe.h"

#include <stdio.h>
#include <string.h>

enum {
    FORMAT = 1
};

#define FAR_LINK "pcie-remote"
#define PEER_SUBJECT "transfer"

/* These are stored, so a name never changes its meaning. */
static const char *const subjects[CLP_SUBJECT_COUNT] = {
    [CLP_FAMILY_SEPARABLE] = "separable",
    [CLP_FAMILY_SMOOTH] = "long-gaussian",
    [CLP_FAMILY_BOX_SUM] = "box-sum",
    [CLP_FAMILY_BOX_EXTREME] = "box-extreme",
    [CLP_FAMILY_FOOTPRINT] = "footprint",
    [CLP_FAMILY_WEIGHTS] = "weights",
    [CLP_FAMILY_MOMENTS] = "std",
    [CLP_FAMILY_RANK_NETWORK] = "small-rank",
    [CLP_FAMILY_RANK_SEARCH] = "large-rank",
    [CLP_FAMILY_CONVERT] = "convert",
    [CLP_FAMILY_MATMUL] = "matmul",
    [CLP_FAMILY_MATMUL_DOUBLE] = "matmul-float64",
    [CLP_FAMILY_MATVEC] = "matvec",
    [CLP_FAMILY_CLBLAST] = "clblast",
    [CLP_UPLOAD] = "upload",
    [CLP_DOWNLOAD] = "download",
    [CLP_FAR_UPLOAD] = "upload",
    [CLP_FAR_DOWNLOAD] = "download",
    [CLP_FRESH_MEMORY] = "fresh-memory",
    [CLP_OPENING] = "open",
    [CLP_BUILD] = "build",
    [CLP_LOAD] = "load",
    [CLP_CLBLAST_BUILD] = "clblast-build",
};

static bool is_far(int subject)
{
    return subject == CLP_FAR_UPLOAD || subject == CLP_FAR_DOWNLOAD;
}

clplace_fit clp_fit_named(const clp_device *device, int subject)
{
    clplace_fit fit = {sizeof fit, device->selector, .subject = subjects[subject]};
    const bool shares_memory = device->limits.is_cpu || device->kind == CLP_INTEGRATED_GPU;
    if (subject == CLP_UPLOAD || subject == CLP_DOWNLOAD)
        fit.link = shares_memory ? "shared" : "pcie-local";
    else if (is_far(subject))
        fit.link = FAR_LINK;
    return fit;
}

clplace_fit clp_fit_named_peer(const clp_device *device, const clp_device *target)
{
    return (clplace_fit){sizeof(clplace_fit), device->selector, PEER_SUBJECT, "device-to-device",
                         .peer = target->selector};
}

clplace_status clp_fits_add(json_t *fits, const clplace_fit *fit, const clp_device *target)
{
    json_t *entry = clp_fit_json(fit);
    if (json_array_append_new(fits, entry) != 0)
        return clp_fail_host_memory();
    if (!target)
        return CLPLACE_OK;
    /* The peer's identity is stored, because its selector can change when a card is added. */
    const clp_digest identity = clp_device_identity(target);
    if (json_object_set_new(entry, "peer_id", json_string(identity.hex)) != 0)
        return clp_fail_host_memory();
    return CLPLACE_OK;
}

clplace_status clp_fits_store(json_t *fits, const clp_device *device, const clp_settings *settings)
{
    json_t *contents = json_pack("{s:O}", "fits", fits);
    const clplace_status status =
        contents ? clp_profile_write(device, settings, CLP_COSTS_PART, FORMAT, contents)
                 : clp_fail_host_memory();
    json_decref(contents);
    return status;
}

static bool has_text(const json_t *entry, const char *key, const char *text)
{
    const char *found = json_string_value(json_object_get(entry, key));
    return found && strcmp(found, text) == 0;
}

/* No real cost reaches a day, and with that bound no forecast overflows. */
static bool is_plausible(double seconds)
{
    return seconds >= 0 && seconds < 86400;
}

/* Returns whether the entry was valid and has become one of the model's lines. */
static bool read_fit(clp_cost_model *model, json_t *entry)
{
    clp_line line = {.is_measured = true};
    if (json_unpack(entry, "{s:F, s:F, s:F}", "start_seconds", &line.start, "seconds_per_byte",
                    &line.per_byte, "seconds_per_operation", &line.per_operation) != 0 ||
        !is_plausible(line.start) || !is_plausible(line.per_byte) ||
        !is_plausible(line.per_operation))
        return false;
    const char *identity = json_string_value(json_object_get(entry, "peer_id"));
    if (has_text(entry, "subject", PEER_SUBJECT) && identity &&
        model->peer_count < CLP_MAX_DEVICES) {
        clp_peer *peer = &model->peers[model->peer_count++];
        (void)snprintf(peer->identity.hex, sizeof peer->identity.hex, "%s", identity);
        peer->line = line;
        return true;
    }
    for (int subject = 0; subject < CLP_SUBJECT_COUNT; subject++) {
        if (has_text(entry, "subject", subjects[subject]) &&
            has_text(entry, "link", FAR_LINK) == is_far(subject)) {
            model->lines[subject] = line;
            return true;
        }
    }
    return false;
}

void clp_cost_model_load(clp_cost_model *model, const clp_device *device,
                         const clp_settings *settings)
{
    clp_cost_model_guess(model, device);
    json_t *contents = clp_profile_read(device, settings, CLP_COSTS_PART, FORMAT);
    const json_t *fits = json_object_get(contents, "fits");
    for (size_t i = 0; i < json_array_size(fits); i++)
        model->is_calibrated |= read_fit(model, json_array_get(fits, i));
    json_decref(contents);
}
