/* The devices of every platform, and what is known of the drivers behind them. */
#ifndef CLP_DEVICE_INVENTORY_H
#define CLP_DEVICE_INVENTORY_H

#include "device/device.h"

enum {
    CLP_MOST_SKIPPED_DRIVERS = 16
};

/* A driver that has hung or crashed, in this process or lately in another. */
typedef struct clp_skipped_driver {
    char name[256]; /* of its library, or of its platform */
    char reason[CLP_UNFIT_REASON_SIZE];
} clp_skipped_driver;

typedef struct clp_inventory {
    /* The numbered GPUs come first, so that gpu:N is devices[N], and then the one named "cpu". */
    clp_device devices[CLP_MAX_DEVICES];
    int count;
    bool has_pocl;            /* even if it lists no device */
    const char *pocl_problem; /* why PoCL has no cache folder, or NULL */
    /* The libraries that loaded and the platforms that answered, each between two line ends. */
    char driver_names[8192];
    clp_skipped_driver skipped[CLP_MOST_SKIPPED_DRIVERS];
    int skipped_count;
} clp_inventory;

void clp_inventory_add_driver_name(clp_inventory *list, const char *name);
bool clp_inventory_has_platform(const clp_inventory *list, const char *name);

/* Appends why each driver was skipped. */
void clp_inventory_explain_skips(const clp_inventory *list, char *text, size_t size);

#endif
