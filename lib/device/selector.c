#include "device/selector.h"

#include "base/text.h"

#include <string.h>

static const char spaces[] = " \t\r\n";

typedef struct keyword {
    const char *word;
    clp_item_kind kind;
    clp_vendor vendor;
} keyword;

static const keyword keywords[] = {
    {"auto", CLP_ITEM_AUTO, CLP_VENDOR_OTHER},      {"all", CLP_ITEM_ALL, CLP_VENDOR_OTHER},
    {"cpu", CLP_ITEM_CPU, CLP_VENDOR_OTHER},        {"disk", CLP_ITEM_DISK, CLP_VENDOR_OTHER},
    {"gpu", CLP_ITEM_ANY_GPU, CLP_VENDOR_OTHER},    {"cuda", CLP_ITEM_VENDOR, CLP_VENDOR_NVIDIA},
    {"nvidia", CLP_ITEM_VENDOR, CLP_VENDOR_NVIDIA}, {"amd", CLP_ITEM_VENDOR, CLP_VENDOR_AMD},
    {"intel", CLP_ITEM_VENDOR, CLP_VENDOR_INTEL},   {"mps", CLP_ITEM_VENDOR, CLP_VENDOR_APPLE},
    {"apple", CLP_ITEM_VENDOR, CLP_VENDOR_APPLE},   {"pci", CLP_ITEM_PCI, CLP_VENDOR_OTHER},
    {"opencl", CLP_ITEM_OPENCL, CLP_VENDOR_OTHER},
};

/* Reads one to nine digits and then the character `end`. Moves *text only on success. */
static bool read_number(const char **text, int base, char end, int64_t *number)
{
    static const char digits[] = "0123456789abcdef";
    const size_t length = strspn(*text, base == 16 ? digits : "0123456789");
    if (length == 0 || length > 9 || (*text)[length] != end)
        return false;
    *number = 0;
    for (size_t i = 0; i < length; i++)
        *number = *number * base + (strchr(digits, (*text)[i]) - digits);
    *text += length + (end != '\0');
    return true;
}

/* The domain may be left out, as lspci does. */
static bool read_pci_address(const char *text, int64_t *address)
{
    int64_t domain = 0;
    int64_t bus = 0;
    int64_t device = 0;
    int64_t function = 0;
    const bool has_domain = strchr(text, ':') != strrchr(text, ':');
    if ((has_domain && !read_number(&text, 16, ':', &domain)) ||
        !read_number(&text, 16, ':', &bus) || !read_number(&text, 16, '.', &device) ||
        !read_number(&text, 16, '\0', &function) || bus > 0xff || device > 0x1f || function > 7)
        return false;
    *address = CLP_PCI_ADDRESS(domain, bus, device, function);
    return true;
}

/* Reads what follows a keyword's colon. */
static bool read_suffix(const char *text, clp_selector_item *item)
{
    switch (item->kind) {
    case CLP_ITEM_ANY_GPU:
    case CLP_ITEM_VENDOR:
        item->kind = item->kind == CLP_ITEM_VENDOR ? CLP_ITEM_VENDOR_NUMBER : CLP_ITEM_GPU_NUMBER;
        return read_number(&text, 10, '\0', &item->number);
    case CLP_ITEM_PCI:
        return read_pci_address(text, &item->number);
    case CLP_ITEM_OPENCL:
        return read_number(&text, 10, ':', &item->platform) &&
               read_number(&text, 10, '\0', &item->number);
    default:
        return false;
    }
}

static bool read_meaning(clp_selector_item *item)
{
    const char *text = item->text;
    const size_t length = strcspn(text, ":");
    for (const keyword *key = keywords; key < keywords + CLP_COUNT(keywords); key++) {
        if (strlen(key->word) != length || strncmp(text, key->word, length) != 0)
            continue;
        item->kind = key->kind;
        item->vendor = key->vendor;
        if (text[length] == ':')
            return read_suffix(text + length + 1, item);
        return key->kind != CLP_ITEM_PCI && key->kind != CLP_ITEM_OPENCL;
    }
    item->kind = CLP_ITEM_GPU_NUMBER;
    return read_number(&text, 10, '\0', &item->number);
}

static bool read_item(const char *start, const char *end, clp_selector_item *item)
{
    start += strspn(start, spaces);
    *item = (clp_selector_item){.removes = *start == '-'};
    start += item->removes;
    while (end > start && strchr(spaces, end[-1]))
        end--;
    if ((size_t)(end - start) >= sizeof item->text)
        return false;
    for (char *to = item->text; start < end; start++)
        *to++ = (char)(*start >= 'A' && *start <= 'Z' ? *start - 'A' + 'a' : *start);
    return read_meaning(item);
}

static clplace_status read_items(const char *text, clp_selector *selector)
{
    selector->count = 0;
    for (const char *start = text;;) {
        const char *end = start + strcspn(start, ",");
        if (selector->count == CLP_MAX_DEVICES)
            return clp_fail_argument("a device selector has more than %d items", CLP_MAX_DEVICES);
        if (!read_item(start, end, &selector->items[selector->count++]))
            return clp_fail_argument(
                "'%.200s' is not a device selector such as auto, cpu, gpu, gpu:1, cuda:0, "
                "pci:0000:65:00.0, opencl:0:1 or all,-gpu:1",
                text);
        if (!*end)
            return CLPLACE_OK;
        start = end + 1;
    }
}

clplace_status clp_selector_parse(const char *text, clp_selector *selector)
{
    CLP_TRY(read_items(!text || clp_text_matches(text, "") ? "auto" : text, selector));
    bool adds = false;
    for (int i = 0; i < selector->count; i++) {
        const clp_selector_item *item = &selector->items[i];
        if ((item->kind == CLP_ITEM_AUTO || item->kind == CLP_ITEM_DISK) &&
            (selector->count > 1 || item->removes))
            return clp_fail_argument("the device selector '%s' cannot be part of a set",
                                     item->text);
        adds |= !item->removes;
    }
    /* Other tools take a lone -1 for the CPU; reading it as "all but gpu:1" would surprise. */
    if (!adds)
        return clp_fail_argument("the device selector '%.200s' only removes devices; start it "
                                 "with 'all,', or use 'cpu'",
                                 text);
    return CLPLACE_OK;
}

bool clp_item_covers(const clp_selector_item *item, const clp_device *device)
{
    const bool numbered = clp_device_is_numbered(device);
    switch (item->kind) {
    case CLP_ITEM_CPU:
    case CLP_ITEM_DISK:
        return strcmp(device->selector, "cpu") == 0;
    case CLP_ITEM_VENDOR:
        return numbered && device->vendor == item->vendor;
    case CLP_ITEM_GPU_NUMBER:
        return numbered && device->index == item->number;
    case CLP_ITEM_VENDOR_NUMBER:
        return device->vendor == item->vendor && device->vendor_number == item->number;
    case CLP_ITEM_PCI:
        return device->same_card_as < 0 && device->pci == item->number;
    case CLP_ITEM_OPENCL:
        return !device->is_remembered && device->platform.index == item->platform &&
               device->index_in_platform == item->number;
    default:
        return numbered;
    }
}
