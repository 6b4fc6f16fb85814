/* Follows the header of the formats CDF-1, CDF-2 and CDF-5. Sizes are doubles, so none overflows.
 */
#include "formats/gdal/netcdf_size.h"

#include "message.h"

#include <cpl_vsi.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    TAG_SIZE = 4
};

typedef struct header {
    VSILFILE *file;
    double file_size;
    bool is_whole; /* Each read so far has succeeded. */
    size_t count_size, offset_size;
    double *lengths; /* Each dimension has one. That of the records is 0. */
    size_t dimension_count;
    cli_netcdf_name *records;

    double fixed_end;  /* The cells of the variables without records end here, */
    double record_end; /* and those of the first record here. */
    double record_size;
} header;

static double next_number(header *self, size_t size)
{
    uint8_t bytes[8] = {0};
    self->is_whole = self->is_whole && VSIFReadL(bytes, size, 1, self->file) == 1;
    double value = 0;
    for (size_t i = 0; i < size; i++)
        value = 256 * value + bytes[i];
    return value;
}

/* Nothing is counted in a header that its file could not hold. */
static size_t next_count(header *self)
{
    const double count = next_number(self, self->count_size);
    self->is_whole &= count <= self->file_size;
    return self->is_whole ? (size_t)count : 0;
}

static size_t next_list(header *self)
{
    (void)next_number(self, TAG_SIZE);
    return next_count(self);
}

static size_t next_type_size(header *self)
{
    static const size_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const size_t type = (size_t)next_number(self, TAG_SIZE);
    return type < CLP_COUNT(sizes) ? sizes[type] : 0;
}

static double padded(double bytes)
{
    return 4 * ceil(bytes / 4);
}

static void skip_values(header *self, size_t size)
{
    const double bytes = padded((double)(size * next_count(self)));
    self->is_whole &= VSIFSeekL(self->file, VSIFTellL(self->file) + (size_t)bytes, SEEK_SET) == 0;
}

static cli_netcdf_name next_name(header *self)
{
    cli_netcdf_name name = {""};
    const size_t length = next_count(self);
    const vsi_l_offset end = VSIFTellL(self->file) + (size_t)padded((double)length);
    const size_t kept = MIN(length, sizeof name.text - 1);
    self->is_whole &= VSIFReadL(name.text, 1, kept, self->file) == kept &&
                      VSIFSeekL(self->file, end, SEEK_SET) == 0;
    return name;
}

static void skip_attributes(header *self)
{
    for (size_t left = next_list(self); left > 0 && self->is_whole; left--) {
        (void)next_name(self);
        skip_values(self, next_type_size(self));
    }
}

static void add_variable(header *self)
{
    (void)next_name(self);
    double bytes = 1;
    bool has_records = false;
    for (size_t left = next_count(self); left > 0 && self->is_whole; left--) {
        const size_t dimension = next_count(self);
        const double length = dimension < self->dimension_count ? self->lengths[dimension] : 1;
        has_records |= length == 0;
        bytes *= fmax(length, 1);
    }
    skip_attributes(self);
    bytes *= (double)next_type_size(self);
    (void)next_number(self, self->count_size); /* This size is wrong past 4 GiB. */
    double *end = has_records ? &self->record_end : &self->fixed_end;
    *end = fmax(*end, next_number(self, self->offset_size) + bytes);
    /* A record of a single variable has no padding. */
    if (has_records)
        self->record_size =
            self->record_size > 0 ? padded(self->record_size) + padded(bytes) : bytes;
}

static clplace_status check_header(header *self)
{
    const double records = next_number(self, self->count_size);
    /* A file that was written as a stream has all bits set there. */
    const bool has_records = records > 0 && records < ldexp(1, 8 * (int)self->count_size) - 1;
    self->dimension_count = next_list(self);
    self->lengths = calloc(self->dimension_count + 1, sizeof *self->lengths);
    if (!self->lengths)
        return clp_fail_host_memory();
    for (size_t i = 0; i < self->dimension_count && self->is_whole; i++) {
        const cli_netcdf_name name = next_name(self);
        self->lengths[i] = next_number(self, self->count_size);
        if (self->lengths[i] == 0)
            *self->records = name;
    }
    skip_attributes(self);
    for (size_t left = next_list(self); left > 0 && self->is_whole; left--)
        add_variable(self);
    if (!self->is_whole)
        return cli_fail("the file is cut off within its header");
    const double end = fmax(self->fixed_end,
                            has_records ? self->record_end + (records - 1) * self->record_size : 0);
    return end <= self->file_size
               ? CLPLACE_OK
               : cli_fail("the file is cut off: it has %.0f bytes of %.0f", self->file_size, end);
}

clplace_status cli_netcdf_check_size(const char *path, cli_netcdf_name *records)
{
    *records = (cli_netcdf_name){""};
    VSIStatBufL facts;
    VSILFILE *file = VSIStatL(path, &facts) == 0 ? VSIFOpenL(path, "rb") : NULL;
    if (!file)
        return CLPLACE_OK; /* The library reads some names that are no files. */
    char magic[4] = "";
    const bool is_classic =
        VSIFReadL(magic, sizeof magic, 1, file) == 1 && memcmp(magic, "CDF", 3) == 0;
    header self = {file,
                   (double)facts.st_size,
                   true,
                   magic[3] == 5 ? 8 : 4,
                   .offset_size = magic[3] == 1 ? 4 : 8,
                   .records = records};
    const clplace_status status = is_classic ? check_header(&self) : CLPLACE_OK;
    free(self.lengths);
    (void)VSIFCloseL(file);
    return status;
}
