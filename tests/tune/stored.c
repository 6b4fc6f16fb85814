#include "tune/stored.h"

#include "base/files.h"
#include "device/profile.h"
#include "device/selection.h"
#include "exec/runtime.h"
#include "program/tuning.h"
#include "support/filtering.h"

#include <stdlib.h>

const char *tune_fixture(const char *name)
{
    return test_read_file(test_format("%s/%s", test_variable("CLPLACE_TEST_FIXTURES"), name), NULL);
}

static clp_device *first_device(clplace_runtime *runtime)
{
    clp_selection selection;
    assert_ok(clp_select(runtime->machine, NULL, &selection));
    return selection.order.devices[0];
}

void tune_store_text(clplace_runtime *runtime, const char *text)
{
    char *folder = clp_profile_path(first_device(runtime), &runtime->settings, "tuning");
    ck_assert_ptr_nonnull(folder);
    *strrchr(folder, '/') = '\0';
    ck_assert(clp_file_write(folder, "tuning.json", text, strlen(text)));
    free(folder);
}

clp_schedule tune_schedule(clplace_runtime *runtime)
{
    return test_engine(runtime)->schedule;
}

clp_schedule tune_loaded_schedule(clplace_runtime *runtime)
{
    return clp_tuning_load(first_device(runtime), &runtime->settings);
}

clp_schedule tune_plain_schedule(clplace_runtime *runtime)
{
    return clp_schedule_choose(&first_device(runtime)->limits, runtime->settings.schedule);
}
