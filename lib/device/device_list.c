#include "device/device_list.h"

int clp_device_list_find(const clp_device_list *list, const clp_device *device)
{
    int position = list->count - 1;
    while (position >= 0 && list->devices[position] != device)
        position--;
    return position;
}

void clp_device_list_add(clp_device_list *list, clp_device *device)
{
    if (!clp_device_list_has(list, device))
        list->devices[list->count++] = device;
}
