#include "raster/report.h"

#include "base/device_names.h"
#include "json.h"

clplace_report cli_report_empty(void)
{
    clplace_report report = clplace_report_default();
    report.predicted_seconds = 0;
    return report;
}

json_t *cli_devices_json(const char *list)
{
    json_t *devices = json_array();
    const clp_device_names names = clp_device_names_parse(list);
    for (int i = 0; i < names.count; i++) {
        if (json_array_append_new(devices, json_string(names.selectors[i])) != 0) {
            json_decref(devices);
            return NULL;
        }
    }
    return devices;
}

json_t *cli_report_json(const clplace_report *report)
{
    return json_pack("{s:o, s:s, s:b, s:o, s:i, s:I, s:I, s:f, s:o}", //
                     "devices", cli_devices_json(report->devices),    //
                     "split", clplace_split_name(report->split),      //
                     "fell_back", report->fell_back,                  //
                     "fallback_reason",
                     cli_json_text(report->fell_back ? report->fallback_reason : NULL), //
                     "programs_built", report->programs_built,                          //
                     "tiles", (json_int_t)report->tiles,                                //
                     "clipped_cells", (json_int_t)report->clipped_cells,                //
                     "seconds", report->seconds,                                        //
                     "predicted_seconds", cli_json_real(report->predicted_seconds));
}
