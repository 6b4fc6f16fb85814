#include "check/trials/trial.h"

#include "base/error.h"

#include <string.h>

/* clang-format off */
const trial_family trial_families[] = {
    /* name         rank    length        other length  cells   window        other    footprint  steps   only ranks */
    {"shapes",      {1, 3}, {1, 700},     {1, 70},      6000,   {1, 17},      {1, 11},   150,    {1, 1}, false},
    {"large",       {2, 2}, {300, 2100},  {20, 600},    200000, {1, 40},      {1, 40},   100,    {1, 1}, false},
    {"ranks",       {4, 8}, {1, 20},      {1, 5},       2000,   {1, 5},       {1, 3},    250,    {1, 1}, false},
    {"borders",     {1, 3}, {1, 9},       {1, 7},       100,    {5, 400},     {1, 60},   2000,   {1, 1}, false},
    {"long",        {1, 3}, {600, 60000}, {1, 40},      120000, {200, 40000}, {1, 3},    6000,   {1, 1}, false},
    {"wide",        {2, 2}, {100, 1100},  {100, 400},   120000, {40, 700},    {30, 700}, 12000,  {1, 1}, false},
    {"chains",      {1, 3}, {1, 300},     {1, 40},      3000,   {1, 12},      {1, 7},    60,     {2, 4}, false},
    {"medians",     {1, 3}, {8, 600},     {1, 90},      12000,  {5, 300},     {3, 45},   3000,   {1, 1}, true},
    /* The tiny families are small enough for a simulator, or for a launch per cell. */
    {"tiny",        {1, 3}, {1, 14},      {1, 6},       90,     {1, 9},       {1, 5},    40,     {1, 3}, false},
    {"tiny-strips", {2, 2}, {129, 270},   {2, 6},       800,    {1, 7},       {1, 5},    25,     {1, 1}, false},
    {"tiny-bands",  {2, 2}, {20, 170},    {8, 30},      1500,   {1, 12},      {1, 11},   60,     {1, 1}, false},
    {"tiny-long",   {1, 2}, {20, 140},    {1, 2},       140,    {100, 700},   {1, 2},    300,    {1, 1}, false},
    {"tiny-median", {2, 3}, {8, 40},      {4, 12},      400,    {9, 30},      {4, 7},    150,    {1, 1}, true},
};
/* clang-format on */
const size_t trial_family_count = CLP_COUNT(trial_families);

const trial_family *trial_family_find(const char *name)
{
    for (size_t i = 0; i < trial_family_count; i++) {
        if (strcmp(name, trial_families[i].name) == 0)
            return &trial_families[i];
    }
    return NULL;
}
