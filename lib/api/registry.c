#include "ops/registry.h"

#include "base/sized.h"

static const clplace_operation_info no_operation = {.struct_size = sizeof no_operation};
static const clplace_parameter_info no_parameter = {.struct_size = sizeof no_parameter};

void clplace_operation_info_init(clplace_operation_info *info, size_t size)
{
    clp_sized_write(info, size, &no_operation);
}

void clplace_parameter_info_init(clplace_parameter_info *info, size_t size)
{
    clp_sized_write(info, size, &no_parameter);
}

int clplace_operation_count(void)
{
    return clp_operation_count;
}

int clplace_operation_find(const char *name)
{
    return name ? clp_operation_find(name) : -1;
}

static int count_parameters(const clp_descriptor *descriptor)
{
    int count = 0;
    while (clp_parameter_at(descriptor, count))
        count++;
    return count;
}

static clplace_status check_request(int operation, const void *info)
{
    if (operation < 0 || operation >= clp_operation_count)
        return clp_fail_argument("there is no operation %d; the library has %d", operation,
                                 clp_operation_count);
    return info ? CLPLACE_OK : clp_fail_argument("the place for the info is NULL");
}

clplace_status clplace_operation_describe(int operation, clplace_operation_info *info)
{
    CLP_TRY(check_request(operation, info));
    CLP_TRY(clp_sized_check(info, CLP_SIZE_THROUGH(clplace_operation_info, reserved),
                            "clplace_operation_info"));
    const clp_descriptor *found = clp_operations[operation];
    const clplace_operation_info ours = {sizeof ours,
                                         found->name,
                                         found->help,
                                         found->example,
                                         count_parameters(found),
                                         found->names_inputs,
                                         .band_count = found->band_count ? found->band_count : 1};
    clp_sized_write(info, info->struct_size, &ours);
    return CLPLACE_OK;
}

clplace_status clplace_parameter_describe(int operation, int parameter,
                                          clplace_parameter_info *info)
{
    CLP_TRY(check_request(operation, info));
    CLP_TRY(clp_sized_check(info, CLP_SIZE_THROUGH(clplace_parameter_info, is_hidden),
                            "clplace_parameter_info"));
    const clp_descriptor *owner = clp_operations[operation];
    if (parameter < 0 || parameter >= count_parameters(owner))
        return clp_fail_argument("%s has no parameter %d", owner->name, parameter);
    const clp_parameter *found = clp_parameter_at(owner, parameter);
    const clplace_parameter_info ours = {sizeof ours,
                                         found->name,
                                         found->placeholder,
                                         found->help,
                                         found->kind == CLP_PARAMETER_ARRAY,
                                         found->is_hidden};
    clp_sized_write(info, info->struct_size, &ours);
    return CLPLACE_OK;
}
