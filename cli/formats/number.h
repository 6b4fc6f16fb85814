/* A nodata value, which may be absent, on its way between types. */
#ifndef CLI_FORMATS_NUMBER_H
#define CLI_FORMATS_NUMBER_H

#include "base/number.h"

/* All zero means "none". */
typedef struct cli_number {
    bool is_set;
    bool is_none; /* It is not set because --nodata none says so. */
    clp_number exact;
} cli_number;

/* Room for one element of any type. */
typedef union cli_cell {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    int64_t i64;
    float f32;
    double f64;
} cli_cell;

static inline cli_number cli_number_of(clp_number exact)
{
    return (cli_number){.is_set = true, .exact = exact};
}

/* The cli_reader of an option whose field is a cli_number. */
clplace_status cli_read_number(const char *text, void *field);

/* That of --nodata, which also takes "none". */
clplace_status cli_read_nodata(const char *text, void *field);

/* Whether it is an integer whose magnitude has at most 64 bits. */
bool cli_number_is_whole(cli_number number);

/* The nearest value of `type`; none if that lies outside an integer type's range. */
cli_number cli_number_rounded(cli_number number, clplace_type type);

/* The number must fit the type. */
cli_cell cli_number_cell(cli_number number, clplace_type type);

/* NaN equals NaN here, and two numbers that are not set are equal. */
bool cli_number_equals(cli_number a, cli_number b);

typedef struct cli_number_text {
    char text[32];
} cli_number_text;

cli_number_text cli_number_format(cli_number number);

#endif
