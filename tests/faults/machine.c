#include "machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fake fakes[MOST_FAKES];
static int fake_count;
static cl_platform_id pocl;

static cl_uint find_pocl_devices(cl_device_id devices[MOST_FAKES])
{
    cl_platform_id platforms[MOST_FAKES];
    cl_uint platform_count = 0;
    cl_uint count = 0;
    if (driver.clGetPlatformIDs(MOST_FAKES, platforms, &platform_count) != CL_SUCCESS)
        return 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_FAKES && !count; i++) {
        char name[256] = "";
        pocl = platforms[i];
        if (driver.clGetPlatformInfo(pocl, CL_PLATFORM_NAME, sizeof name, name, NULL) ==
                CL_SUCCESS &&
            strstr(name, "Portable"))
            (void)driver.clGetDeviceIDs(pocl, CL_DEVICE_TYPE_ALL, MOST_FAKES, devices, &count);
    }
    return count;
}

static char *with_spaces(char *word)
{
    for (char *plus = strchr(word, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    return word;
}

static void read_descriptions(void)
{
    static char text[4096];
    const char *given = getenv("FAULTS_DEVICES");
    (void)snprintf(text, sizeof text, "%s", given ? given : "");
    cl_device_id devices[MOST_FAKES] = {NULL};
    const int available = (int)find_pocl_devices(devices);
    for (char *rest = text; rest && fake_count < MOST_FAKES; fake_count++) {
        if (fake_count >= available) {
            (void)fputs("fault layer: POCL_DEVICES names too few devices\n", stderr);
            abort();
        }
        fake *added = &fakes[fake_count];
        added->number = fake_count;
        added->device = devices[fake_count];
        char *words = strsep(&rest, ";");
        for (int i = 0; words && i < MOST_SETTINGS; i++)
            added->settings[i] = with_spaces(strsep(&words, " "));
    }
}

fake *all_fakes(int *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_descriptions);
    *count = fake_count;
    return fakes;
}

cl_platform_id real_platform(void)
{
    return pocl;
}

fake *fake_of_device(cl_device_id device)
{
    for (int i = 0; i < fake_count; i++) {
        if (fakes[i].device == device)
            return &fakes[i];
    }
    return NULL;
}

fake *fake_of_context(cl_context context)
{
    cl_device_id device = NULL;
    (void)driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id),
                                  (void *)&device, NULL);
    return fake_of_device(device);
}

fake *fake_of_queue(cl_command_queue queue)
{
    cl_device_id device = NULL;
    (void)driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                                       (void *)&device, NULL);
    return fake_of_device(device);
}

const char *setting(const fake *described, const char *key, const char *otherwise)
{
    const size_t length = strlen(key);
    for (int i = 0; described && i < MOST_SETTINGS && described->settings[i]; i++) {
        const char *word = described->settings[i];
        if (strncmp(word, key, length) == 0 && word[length] == '=')
            return word + length + 1;
    }
    return otherwise;
}

bool setting_is(const fake *described, const char *key, const char *value)
{
    return strcmp(setting(described, key, ""), value) == 0;
}

long long setting_number(const fake *described, const char *key, long long otherwise)
{
    const char *text = setting(described, key, NULL);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

void note(const fake *described, const char *action)
{
    const char *path = getenv("FAULTS_LOG");
    FILE *log = path && described ? fopen(path, "ae") : NULL;
    if (!log)
        return;
    (void)fprintf(log, "%s %d\n", action, described->number);
    (void)fclose(log);
}

void install_layer(cl_icd_dispatch *layer)
{
    install_disguises(layer);
    install_faults(layer);
    install_driver_habits(layer);
    install_delays(layer);
    install_meeting(layer);
    install_hangs(layer);
    install_grid_limit(layer);
}
