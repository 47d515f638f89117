/* Converts public questions to simulation requests, and simulation results to public ones. */
#ifndef API_RESULTS_H
#define API_RESULTS_H

#include "analysis/batch.h"
#include "analysis/error_bands.h"
#include "api/handles.h"

struct simulation_request import_question(const ws_question *question);

/* `options` may be NULL. */
struct sweep_options import_sweep_options(const ws_sweep_options *options);

/* The return value borrows from `result`, and its list of launches is allocated in `arena`. */
ws_result export_result(struct arena *arena, const struct simulation_request *request,
                        const struct simulation_result *result,
                        const struct error_band_table *bands);

/* A result for each request, in the sweep's arena. */
const ws_result *export_sweep(const struct sweep *sweep, const struct simulation_request *requests,
                              size_t count);

#endif
