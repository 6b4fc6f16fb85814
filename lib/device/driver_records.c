#include "device/driver_records.h"

#include "base/files.h"
#include "base/host.h"
#include "base/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define GPUS_FILE "gpus-1.json"
#define GPU_SHAPE "{s:s, s:s, s:s, s:i, s:i, s:i, s:i, s:b, s:I}"

enum {
    LARGEST_GPUS_FILE = 1 << 17
};

/* These change which cards the drivers open, so each set of values has records of its own. */
static const char *const variables[] = {
    "OCL_ICD_VENDORS",    "OCL_ICD_FILENAMES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK",  "RUSTICL_ENABLE"};

clp_driver_records clp_driver_records_open(const clp_settings *settings)
{
    char host[256];
    clp_host_name(host, sizeof host);
    const char *parts[1 + CLP_COUNT(variables)] = {host};
    for (size_t i = 0; i < CLP_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        parts[1 + i] = value ? value : "(not set)";
    }
    clp_driver_records records = {settings, ""};
    const clp_digest place = clp_digest_of(parts, CLP_COUNT(parts));
    const char *cache = settings->cache_dir ? settings->cache_dir : settings->drivers_cache_dir;
    if (cache)
        clp_text_append(records.folder, sizeof records.folder, "%s/drivers/%s", cache, place.hex);
    return records;
}

static bool may_write(const clp_driver_records *records)
{
    return records->folder[0] && !records->settings->is_helper;
}

clp_record clp_driver_record_read(const clp_driver_records *records, const clp_digest *key)
{
    char file_name[CLP_RECORD_NAME_SIZE] = "";
    clp_text_append(file_name, sizeof file_name, "%s.json", key->hex);
    clp_record record;
    if (records->folder[0] && clp_record_read(records->folder, file_name, &record))
        return record;
    return (clp_record){0};
}

bool clp_driver_record_write(const clp_driver_records *records, const clp_digest *key,
                             const char *reason)
{
    clp_record record = clp_record_make(key->hex, reason, *reason ? CLP_HANG_RECORD_SECONDS : 0);
    return may_write(records) && clp_record_write(records->folder, &record, NULL);
}

void clp_driver_record_remove(const clp_driver_records *records, const clp_digest *key)
{
    if (may_write(records))
        clp_record_remove(records->folder, key->hex);
}

static json_t *read_gpus(const clp_driver_records *records)
{
    size_t size = 0;
    char *text = records->folder[0]
                     ? clp_file_read(records->folder, GPUS_FILE, LARGEST_GPUS_FILE, &size)
                     : NULL;
    json_t *gpus = text ? json_loadb(text, size, 0, NULL) : NULL;
    free(text);
    return gpus;
}

static json_t *pack(const clp_device *gpu)
{
    return json_pack(GPU_SHAPE, "name", gpu->name, "vendor_name", gpu->vendor_name, "platform",
                     gpu->platform.name, "vendor", (int)gpu->vendor, "platform_vendor",
                     (int)gpu->platform.vendor, "platform_index", gpu->platform.index, "index",
                     gpu->index_in_platform, "integrated", gpu->kind == CLP_INTEGRATED_GPU, "pci",
                     (json_int_t)gpu->pci);
}

static bool unpack(json_t *object, clp_device *gpu)
{
    const char *texts[3] = {NULL};
    int vendor = 0;
    int platform_vendor = 0;
    int is_integrated = 0;
    json_int_t pci = 0;
    *gpu = (clp_device){.vendor_number = -1, .same_card_as = -1, .is_remembered = true};
    if (json_unpack(object, GPU_SHAPE, "name", &texts[0], "vendor_name", &texts[1], "platform",
                    &texts[2], "vendor", &vendor, "platform_vendor", &platform_vendor,
                    "platform_index", &gpu->platform.index, "index", &gpu->index_in_platform,
                    "integrated", &is_integrated, "pci", &pci) != 0)
        return false;
    clp_text_copy_printable(gpu->name, sizeof gpu->name, texts[0]);
    clp_text_copy_printable(gpu->vendor_name, sizeof gpu->vendor_name, texts[1]);
    clp_text_copy_printable(gpu->platform.name, sizeof gpu->platform.name, texts[2]);
    gpu->vendor = (clp_vendor)vendor;
    gpu->platform.vendor = (clp_vendor)platform_vendor;
    gpu->kind = is_integrated ? CLP_INTEGRATED_GPU : CLP_DISCRETE_GPU;
    gpu->pci = pci;
    return true;
}

void clp_driver_records_keep_gpus(const clp_driver_records *records, const clp_inventory *list)
{
    if (!may_write(records))
        return;
    json_t *stored = read_gpus(records);
    json_t *gpus = json_array();
    bool is_whole = gpus != NULL;
    for (const clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (is_whole && clp_device_is_numbered(device))
            is_whole = json_array_append_new(gpus, pack(device)) == 0;
    }
    const bool is_news = stored ? !json_equal(stored, gpus) : json_array_size(gpus) > 0;
    char *text = is_whole && is_news ? json_dumps(gpus, JSON_INDENT(2)) : NULL;
    if (text)
        (void)clp_file_write(records->folder, GPUS_FILE, text, strlen(text));
    free(text);
    json_decref(gpus);
    json_decref(stored);
}

void clp_driver_records_add_gpus(const clp_driver_records *records, clp_inventory *list)
{
    json_t *gpus = read_gpus(records);
    for (size_t i = 0; i < json_array_size(gpus) && list->count < CLP_MAX_DEVICES; i++) {
        clp_device *gpu = &list->devices[list->count];
        if (!unpack(json_array_get(gpus, i), gpu) ||
            clp_inventory_has_platform(list, gpu->platform.name))
            continue;
        clp_inventory_explain_skips(list, gpu->unfit_reason, sizeof gpu->unfit_reason);
        list->count++;
    }
    json_decref(gpus);
}
