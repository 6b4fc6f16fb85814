#include "device_listing.h"

#include "base/device_names.h"
#include "base/error.h"
#include "json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMNS = 9,
    CELL_SIZE = 256
};

typedef struct row {
    char cells[COLUMNS][CELL_SIZE];
} row;

static const char *type_name(clplace_device_type type)
{
    if (type == CLPLACE_DEVICE_GPU)
        return "gpu";
    return type == CLPLACE_DEVICE_CPU ? "cpu" : "accelerator";
}

static json_t *text_or_null(const char *text)
{
    return cli_json_text(*text ? text : NULL);
}

static json_t *device_object(const clplace_device_info *info)
{
    return json_pack(
        "{s:s, s:s, s:s, s:s, s:s, s:s, s:o, s:s, s:s, s:i, s:i, s:b, s:b, s:i, s:I, s:I, s:o, s:o,"
        " s:o}",
        "selector", info->selector, "name", info->name, "vendor", info->vendor, "type",
        type_name(info->type), "state", clplace_device_state_name(info->state), "reason",
        info->reason, "log_path", text_or_null(info->log_path), "platform", info->platform,
        "driver", info->driver, "platform_index", info->platform_index, "device_index",
        info->device_index, "integrated", info->integrated, "doubles", info->has_doubles,
        "compute_units", info->compute_units, "memory_bytes", (json_int_t)info->memory_bytes,
        "max_buffer_bytes", (json_int_t)info->max_buffer_bytes, "pci_address",
        text_or_null(info->pci_address), "numa_node",
        info->numa_node < 0 ? json_null() : json_integer(info->numa_node), "nearby_cpus",
        text_or_null(info->nearby_cpus));
}

/* `missing` is left out if it is NULL. */
static clplace_status print_json(const clplace_device_info *infos, int count, json_t *missing)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++) {
        if (json_array_append_new(list, device_object(&infos[i])) != 0) {
            json_decref(list);
            return clp_fail_host_memory();
        }
    }
    return cli_json_print(json_pack("{s:o, s:O*}", "devices", list, "missing", missing));
}

/* A NULL `info` gives the row of column titles. */
static row make_row(const clplace_device_info *info)
{
    if (!info)
        return (row){
            {"DEVICE", "STATE", "TYPE", "MEMORY", "PCI", "NUMA", "CPUS", "DRIVER", "NAME"}};
    char memory[32];
    char node[16] = "";
    (void)snprintf(memory, sizeof memory, "%.1f GiB", (double)info->memory_bytes / (1 << 30));
    if (info->numa_node >= 0)
        (void)snprintf(node, sizeof node, "%d", info->numa_node);
    const char *const texts[COLUMNS] = {info->selector,
                                        clplace_device_state_name(info->state),
                                        info->integrated ? "integrated" : type_name(info->type),
                                        memory,
                                        info->pci_address,
                                        node,
                                        info->nearby_cpus,
                                        info->driver,
                                        info->name};
    row made;
    for (int column = 0; column < COLUMNS; column++)
        (void)snprintf(made.cells[column], CELL_SIZE, "%s", *texts[column] ? texts[column] : "-");
    return made;
}

static void print_table(const clplace_device_info *infos, int count)
{
    int widths[COLUMNS] = {0};
    for (int i = -1; i < count; i++) {
        const row line = make_row(i < 0 ? NULL : &infos[i]);
        for (int column = 0; column < COLUMNS; column++) {
            const int width = (int)strlen(line.cells[column]);
            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    for (int i = -1; i < count; i++) {
        const row line = make_row(i < 0 ? NULL : &infos[i]);
        for (int column = 0; column < COLUMNS - 1; column++)
            printf("%-*s  ", widths[column], line.cells[column]);
        printf("%s\n", line.cells[COLUMNS - 1]);
    }
}

static void print_reasons(const clplace_device_info *infos, int count)
{
    const char *gap = "\n";
    for (const clplace_device_info *info = infos; info < infos + count; info++) {
        if (!info->reason[0])
            continue;
        printf("%s%s: %s\n", gap, info->selector, info->reason);
        if (info->log_path[0])
            printf("  log: %s\n", info->log_path);
        gap = "";
    }
}

static clplace_status add_missing(clplace_runtime *runtime, json_t *missing)
{
    int count = 0;
    CLP_TRY(clplace_missing_count(runtime, &count));
    for (int i = 0; i < count; i++) {
        clplace_missing_info info = clplace_missing_info_default();
        CLP_TRY(clplace_missing_describe(runtime, i, &info));
        json_t *entry = json_pack("{s:s, s:o, s:s}", "name", info.name, "pci_address",
                                  text_or_null(info.pci_address), "reason", info.reason);
        if (json_array_append_new(missing, entry) != 0)
            return clp_fail_host_memory();
    }
    return CLPLACE_OK;
}

static const char *field_of(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void print_missing(const json_t *missing, bool follows_table)
{
    for (size_t i = 0; i < json_array_size(missing); i++) {
        const json_t *entry = json_array_get(missing, i);
        printf("%snot listed: ", i == 0 && follows_table ? "\n" : "");
        if (field_of(entry, "pci_address"))
            printf("%s at %s: ", field_of(entry, "name"), field_of(entry, "pci_address"));
        printf("%s\n", field_of(entry, "reason"));
    }
}

/* `missing` may be NULL. */
static clplace_status list_devices(clplace_runtime *runtime, const int *indices, int count,
                                   json_t *missing, bool json)
{
    clplace_device_info *infos = calloc((size_t)count + 1, sizeof *infos);
    if (!infos)
        return clp_fail_host_memory();
    clplace_status status = CLPLACE_OK;
    for (int i = 0; i < count && status == CLPLACE_OK; i++) {
        infos[i] = clplace_device_info_default();
        status = clplace_device_describe(runtime, indices[i], &infos[i]);
    }
    if (status == CLPLACE_OK && json) {
        status = print_json(infos, count, missing);
    } else if (status == CLPLACE_OK && count > 0) {
        print_table(infos, count);
        print_reasons(infos, count);
    }
    free(infos);
    return status;
}

clplace_status cli_list_devices(clplace_runtime *runtime, const int *indices, int count, bool json)
{
    return list_devices(runtime, indices, count, NULL, json);
}

clplace_status cli_list_machine(clplace_runtime *runtime, int count, bool json)
{
    int indices[CLP_MAX_DEVICES] = {0};
    for (int i = 0; i < count; i++)
        indices[i] = i;
    json_t *missing = json_array();
    clplace_status status = missing ? add_missing(runtime, missing) : clp_fail_host_memory();
    if (status == CLPLACE_OK)
        status = list_devices(runtime, indices, count, missing, json);
    if (status == CLPLACE_OK && !json)
        print_missing(missing, count > 0);
    json_decref(missing);
    return status;
}
