#include "device/spelling.h"

#include "base/text.h"

/* Returns the prefix of the vendor's number, or NULL. PyTorch's ROCm build calls AMD cards cuda. */
static const char *number_prefix(clp_vendor vendor, clplace_spelling spelling)
{
    if (spelling == CLPLACE_SPELLING_INDEX)
        return "";
    if (vendor == CLP_VENDOR_NVIDIA || vendor == CLP_VENDOR_AMD)
        return "cuda:";
    return vendor == CLP_VENDOR_INTEL ? "xpu:" : NULL;
}

static clplace_status spell_by_vendor(const clp_device *card, clplace_spelling spelling, char *text,
                                      size_t size)
{
    const char *prefix = number_prefix(card->vendor, spelling);
    if (card->kind == CLP_CPU)
        clp_text_append(text, size, "cpu");
    else if (card->vendor == CLP_VENDOR_APPLE)
        clp_text_append(text, size, "mps");
    else if (prefix && card->vendor_number >= 0)
        clp_text_append(text, size, "%s%d", prefix, card->vendor_number);
    else
        return clp_fail(CLPLACE_ERROR_UNSUPPORTED, CLPLACE_LAYER_ARGUMENT, 0,
                        "%s (%s) has no name in that spelling", card->selector, card->name);
    return CLPLACE_OK;
}

static clplace_status spell(const clp_machine *machine, const clp_device *device,
                            clplace_spelling spelling, char *text, size_t size)
{
    if (spelling == CLPLACE_SPELLING_CANONICAL)
        clp_text_append(text, size, "%s", device->selector);
    else if (spelling == CLPLACE_SPELLING_PYOPENCL)
        clp_text_append(text, size, "%d:%d", device->platform.index, device->index_in_platform);
    else if (device->same_card_as >= 0)
        return spell_by_vendor(&machine->list.devices[device->same_card_as], spelling, text, size);
    else
        return spell_by_vendor(device, spelling, text, size);
    return CLPLACE_OK;
}

clplace_status clp_selection_spell(const clp_machine *machine, const clp_selection *selection,
                                   clplace_spelling spelling, char *text, size_t size)
{
    text[0] = '\0';
    if (selection->on_disk &&
        (spelling == CLPLACE_SPELLING_CANONICAL || spelling == CLPLACE_SPELLING_INDEX)) {
        clp_text_append(text, size, "disk");
        return CLPLACE_OK;
    }
    for (int i = 0; i < selection->order.count; i++) {
        if (!clp_device_list_has(&selection->chosen, selection->order.devices[i]))
            continue;
        char name[CLP_SELECTOR_SIZE] = "";
        CLP_TRY(spell(machine, selection->order.devices[i], spelling, name, sizeof name));
        clp_device_names_append(text, size, name);
    }
    return CLPLACE_OK;
}
