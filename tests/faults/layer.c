#include "layer.h"

#include <CL/cl_layer.h>

#include <string.h>

cl_icd_dispatch driver;

cl_int answer(const void *data, size_t size, size_t room, void *value, size_t *size_out)
{
    if (value && room < size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, data, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch layer;
    const cl_uint known = sizeof layer / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    const size_t bytes = *num_entries_ret * sizeof(void *);
    memcpy(&driver, target_dispatch, bytes);
    layer = driver;
    install_layer(&layer);
    *layer_dispatch_ret = &layer;
    return CL_SUCCESS;
}
