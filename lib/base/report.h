/* Merges the reports of several calls into one. */
#ifndef CLP_BASE_REPORT_H
#define CLP_BASE_REPORT_H

#include <clplace/report.h>

void clp_report_add(clplace_report *total, const clplace_report *part);

#endif
