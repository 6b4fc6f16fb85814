/* The best plan of each kind. One that cannot apply is left out, with the reason. */
#ifndef CLP_PLAN_SPLITS_H
#define CLP_PLAN_SPLITS_H

#include "plan/forecast.h"

/*
 * Plans for one device alone, in as many portions as it takes to hide its transfers. Fails as
 * clp_forecast() does.
 */
clplace_status clp_propose_alone(const clp_plan_input *input, const clp_candidate_device *candidate,
                                 clp_plan *plan);

/*
 * Plans a split over the devices that speed the job up, and over two at least. With `takes_all` it
 * uses as many as it can.
 */
void clp_propose_split(const clp_plan_input *input, clplace_split split, bool takes_all,
                       clp_plan *plan);

/* Whether a plan gains enough over a simpler one to be worth the risk that a forecast is wrong. */
bool clp_plan_beats(const clp_plan *plan, const clp_plan *simpler);

/* A shorter job cannot gain what it costs to plan and start threads. */
#define CLP_LEAST_SECONDS_TO_SPLIT 1e-3

#endif
