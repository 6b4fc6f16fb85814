#include "base/fit_json.h"

static json_t *samples_json(const clplace_fit *fit)
{
    json_t *samples = json_array();
    for (const clplace_sample *next = fit->samples; next < fit->samples + fit->sample_count;
         next++) {
        json_t *sample = json_pack("{s:f, s:f, s:f, s:f, s:b}", "starts", next->starts, "bytes",
                                   next->bytes, "operations", next->operations, "seconds",
                                   next->seconds, "outlier", next->is_outlier);
        if (json_array_append_new(samples, sample) != 0) {
            json_decref(samples);
            return NULL;
        }
    }
    return samples;
}

json_t *clp_fit_json(const clplace_fit *fit)
{
    return json_pack("{s:s, s:s, s:s?, s:s?, s:f, s:f, s:f, s:f, s:f, s:o}", //
                     "device", fit->device,                                  //
                     "subject", fit->subject,                                //
                     "link", fit->link,                                      //
                     "peer", fit->peer,                                      //
                     "start_seconds", fit->start_seconds,                    //
                     "seconds_per_byte", fit->seconds_per_byte,              //
                     "seconds_per_operation", fit->seconds_per_operation,    //
                     "median_error", fit->median_error,                      //
                     "worst_error", fit->worst_error,                        //
                     "samples", samples_json(fit));
}
