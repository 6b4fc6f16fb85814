#include "commands/one_device.h"

#include "json.h"

#include "base/error.h"
#include "measure/selected.h"

#include <stdio.h>

static json_t *describe(const clp_selected *device)
{
    return json_pack("{so so so so so so}", "selector", cli_json_text(device->selector), "name",
                     cli_json_text(device->name), "vendor", cli_json_text(device->vendor),
                     "version", cli_json_text(device->version), "driver",
                     cli_json_text(device->driver), "platform",
                     cli_json_text(device->platform_version));
}

clplace_status cli_one_device_open(const cli_common *common, cli_one_device *one)
{
    *one = (cli_one_device){0};
    clplace_runtime_options options = cli_runtime_options(common);
    options.no_fallback = 1;
    CLP_TRY(clplace_runtime_open(&options, &one->runtime));
    clp_selected selected;
    CLP_TRY(clp_selected_describe(one->runtime, &selected));
    one->description = describe(&selected);
    if (!one->description)
        return clp_fail_host_memory();

    /* A selector such as "auto" would move on once the device had failed. */
    clplace_runtime_release(one->runtime);
    options.device = json_string_value(json_object_get(one->description, "selector"));
    return clplace_runtime_open(&options, &one->runtime);
}

void cli_one_device_close(cli_one_device *one)
{
    clplace_runtime_release(one->runtime);
    json_decref(one->description);
    *one = (cli_one_device){0};
}

void cli_one_device_print(const cli_one_device *one)
{
    printf("%-9s %s\n", "clplace", clplace_version());
    for (void *entry = json_object_iter(one->description); entry;
         entry = json_object_iter_next(one->description, entry))
        printf("%-9s %s\n", json_object_iter_key(entry),
               json_string_value(json_object_iter_value(entry)));
    printf("\n");
    (void)fflush(stdout);
}
