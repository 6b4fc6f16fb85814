/* What the cache folder remembers of drivers: which have started or hung, and their GPUs. */
#ifndef CLP_DEVICE_DRIVER_RECORDS_H
#define CLP_DEVICE_DRIVER_RECORDS_H

#include "base/digest.h"
#include "base/settings.h"
#include "device/inventory.h"
#include "device/record.h"

#include <limits.h>

typedef struct clp_driver_records {
    const clp_settings *settings;
    char folder[PATH_MAX]; /* empty: nothing is stored */
} clp_driver_records;

clp_driver_records clp_driver_records_open(const clp_settings *settings);

/* The record has no name if there is none, and no reason if the driver has started. */
clp_record clp_driver_record_read(const clp_driver_records *records, const clp_digest *key);

/* An empty reason says that the driver has started. Returns whether the record is stored. */
bool clp_driver_record_write(const clp_driver_records *records, const clp_digest *key,
                             const char *reason);
void clp_driver_record_remove(const clp_driver_records *records, const clp_digest *key);

/* Stores the numbered GPUs of a list from which no driver is missing. */
void clp_driver_records_keep_gpus(const clp_driver_records *records, const clp_inventory *list);

/* Adds the stored GPUs whose platforms have not answered, so that no other takes their numbers. */
void clp_driver_records_add_gpus(const clp_driver_records *records, clp_inventory *list);

#endif
