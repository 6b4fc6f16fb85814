/* The reports of several calls as one. */
#ifndef CLP_BASE_REPORT_H
#define CLP_BASE_REPORT_H

#include <clplace/report.h>

void clp_report_add(clplace_report *total, const clplace_report *part);

#endif
