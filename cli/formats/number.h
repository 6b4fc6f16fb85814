/* A nodata value on its way between types. A double alone would round 64-bit integers. */
#ifndef CLI_FORMATS_NUMBER_H
#define CLI_FORMATS_NUMBER_H

#include <clplace/array.h>

#include <stdbool.h>

/* All zero means "none". */
typedef struct cli_number {
    bool is_set;
    bool is_whole; /* the value is exactly `magnitude`, with the sign of `real` */
    uint64_t magnitude;
    double real;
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

cli_number cli_number_from_real(double value);
cli_number cli_number_from_int64(int64_t value);
cli_number cli_number_from_uint64(uint64_t value);

/* The cli_reader of an option whose field is a cli_number. */
clplace_status cli_read_number(const char *text, void *field);

/* Exactly for an integer type; within range for a float type. */
bool cli_number_fits(cli_number number, clplace_type type);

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
