#include "device/hip.h"

#include "device/pci_files.h"

#include <stdlib.h>
#include <string.h>

#define HIP "HIP_VISIBLE_DEVICES"
#define CUDA "CUDA_VISIBLE_DEVICES"
#define ROCR "ROCR_VISIBLE_DEVICES"
#define ORDINAL "GPU_DEVICE_ORDINAL"

/* The cards that one layer of ROCm offers, by their numbers. NULL is one that OpenCL lacks. */
typedef struct card_list {
    clp_device *cards[CLP_MAX_DEVICES];
    int count;
} card_list;

typedef struct number_list {
    int numbers[CLP_MAX_DEVICES];
    int count;
} number_list;

static bool is_amd_gpu(const clp_device *device)
{
    return clp_device_is_gpu(device) && device->vendor == CLP_VENDOR_AMD;
}

static bool is_on_rocm(const clp_device *device)
{
    return is_amd_gpu(device) && device->platform.vendor == CLP_VENDOR_AMD;
}

/* A UUID may be cut short. Returns -1 for an entry that names no card. */
static int read_entry(const char *entry, size_t length, const card_list *offered)
{
    if (length > 0 && length <= 2 && strspn(entry, "0123456789") == length &&
        (length == 1 || entry[0] != '0')) {
        const int number = (int)strtol(entry, NULL, 10);
        return number < offered->count ? number : -1;
    }
    for (int i = 0; i < offered->count && strncmp(entry, "GPU-", 4) == 0; i++) {
        char uuid[32] = "";
        if (offered->cards[i])
            clp_pci_amd_uuid(offered->cards[i]->pci, uuid, sizeof uuid);
        if (strncmp(uuid, entry, length) == 0)
            return i;
    }
    return -1;
}

static void add_number(number_list *list, int number)
{
    for (int i = 0; i < list->count; i++) {
        if (list->numbers[i] == number)
            return;
    }
    list->numbers[list->count++] = number;
}

/* A list ends at its first entry that names no card, so "" and "-1" hide them all. */
static number_list read_list(const char *text, const card_list *offered)
{
    number_list list = {.count = 0};
    for (;;) {
        const size_t length = strcspn(text, ",");
        const int number = read_entry(text, length, offered);
        if (number >= 0)
            add_number(&list, number);
        if (number < 0 || !text[length])
            return list;
        text += length + 1;
    }
}

/* With `keeps_rest`, the cards that the text does not name follow those that it does. */
static void keep_named(card_list *offered, const char *text, bool keeps_rest)
{
    number_list named = read_list(text, offered);
    for (int i = 0; keeps_rest && i < offered->count; i++)
        add_number(&named, i);
    const card_list all = *offered;
    offered->count = named.count;
    for (int i = 0; i < named.count; i++)
        offered->cards[i] = all.cards[named.numbers[i]];
}

/* OpenCL has applied GPU_DEVICE_ORDINAL and HIP does not, so cards get their earlier numbers. */
static void undo_ordinal(card_list *listed, const char *text)
{
    card_list offered = {.count = CLP_MAX_DEVICES};
    number_list places = read_list(text, &offered);
    for (int i = 0; places.count < listed->count; i++)
        add_number(&places, i);
    for (int i = 0; i < listed->count; i++)
        offered.cards[places.numbers[i]] = listed->cards[i];
    *listed = offered;
}

static int platform_order(const void *first, const void *second)
{
    const clp_device *a = *(clp_device *const *)first;
    const clp_device *b = *(clp_device *const *)second;
    return a->index_in_platform - b->index_in_platform;
}

static int address_order(const void *first, const void *second)
{
    const clp_device *a = *(clp_device *const *)first;
    const clp_device *b = *(clp_device *const *)second;
    return a->pci == b->pci ? platform_order(first, second) : a->pci < b->pci ? -1 : 1;
}

static card_list find_cards(clp_inventory *list, bool only_rocms)
{
    card_list found = {.count = 0};
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (only_rocms ? is_on_rocm(device) : is_amd_gpu(device) && clp_device_is_numbered(device))
            found.cards[found.count++] = device;
    }
    return found;
}

/* Gives the cards that HIP would have, in its order. */
static card_list find_hips_cards(clp_inventory *list)
{
    const char *rocr = getenv(ROCR);
    const char *ordinal = getenv(ORDINAL);
    const char *hip = getenv(getenv(HIP) ? HIP : CUDA);
    card_list offered = find_cards(list, true);
    if (offered.count > 0) {
        qsort((void *)offered.cards, (size_t)offered.count, sizeof(clp_device *), platform_order);
        if (ordinal && *ordinal)
            undo_ordinal(&offered, ordinal);
    } else {
        /* No driver has applied any variable, and the kernel numbers the cards by address. */
        offered = find_cards(list, false);
        qsort((void *)offered.cards, (size_t)offered.count, sizeof(clp_device *), address_order);
        if (rocr)
            keep_named(&offered, rocr, false);
        hip = hip ? hip : ordinal;
    }
    /* A scheduler that gives two layers the same list means the same cards by it. */
    if (hip)
        keep_named(&offered, hip, rocr && strcmp(rocr, hip) == 0);
    return offered;
}

/* Returns HIP's number for the card behind a listing, or -1. */
static int find_number(const card_list *hips, const clp_device *device)
{
    for (int i = 0; i < hips->count; i++) {
        const clp_device *card = hips->cards[i];
        if (card && (card == device || card->same_card_as == device->index ||
                     device->same_card_as == card->index))
            return i;
    }
    return -1;
}

/* Returns the variable to blame for a hidden card, or NULL if none is set. */
static const char *hiding_variable(void)
{
    const char *const names[] = {HIP, CUDA, ROCR, ORDINAL};
    for (size_t i = 0; i < CLP_COUNT(names); i++) {
        if (getenv(names[i]))
            return names[i];
    }
    return NULL;
}

void clp_hip_apply(clp_inventory *list)
{
    const char *variable = hiding_variable();
    const card_list hips = find_hips_cards(list);
    int next_number = hips.count; /* Cards that only Mesa lists come after HIP's. */
    for (clp_device *device = list->devices; device < list->devices + list->count; device++) {
        if (!is_amd_gpu(device))
            continue;
        const int number = find_number(&hips, device);
        device->hidden_by = number < 0 ? variable : NULL;
        if (clp_device_is_numbered(device))
            device->vendor_number = number >= 0 || variable ? number : next_number++;
    }
}
