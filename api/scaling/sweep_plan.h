/* The state behind a ws_curves: sweep_plan.c turns the plan into requests, and curves.c analyzes
 * their results. */
#ifndef API_SCALING_SWEEP_PLAN_H
#define API_SCALING_SWEEP_PLAN_H

#include "analysis/scaling/sweep_grid.h"
#include "base/arena.h"
#include "warpstep/curves.h"

struct owned_curves {
    ws_curves curves; /* first, since the caller holds its address */
    struct arena *arena;
    ws_sweep_plan plan; /* with the default list filled in */
    struct sweep_grid grid;
    bool keeps_groups;
    /* Built for the values of WS_DIMENSION_PARAMETER and WS_DIMENSION_THREADS, input after input.
     */
    VEC(ws_card *) cards;
    VEC(ws_trace *) traces;
    ws_question *requests; /* these two are indexed like curves.sweep.results */
    ws_curve_point *points;
    ws_sweep *sweep;
};

/* Builds `cards`, `traces` and `questions`, and sets each point's values, question and x. */
bool sweep_plan_build_points(struct owned_curves *owned, ws_error *err);

#endif
