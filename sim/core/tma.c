#include "sim/core/tma.h"

#include "sim/core/sm.h"

void tma_issue_copy(struct sm *sm, struct resident_warp *warp, const struct path_step *step,
                    int64_t cycle)
{
    struct chip_state *chip = sm->chip;
    struct load_store_unit *unit = &sm->load_store_unit;
    const struct decoded_op *op = &chip->decoded_kernel->ops[0][step->first];
    const struct access_cost *access = &chip->memory.access_costs[op->argument];
    const bool is_store =
        chip->decoded_kernel->launch_profile->kernel->code[step->first].op == OP_STORE;
    const struct memory_request request = { is_store ? ACTION_STORE : ACTION_ASYNC_COPY,
                                            op->argument,
                                            warp->block->weight,
                                            (double)cycle,
                                            sm_get_earliest_request_cycle(sm, cycle),
                                            sm->live_warp_count };
    const double mean_request_count = (double)step->count / BULK_REQUEST_BYTES;
    const double l1_free_cycle = unit->l1_free_cycle;
    double completion_cycle = request.issue_cycle;

    if (step->kind == STEP_MULTICAST_RECEIVE) {
        reserve_pipeline_stage(&unit->response_port_free_cycle, request.issue_cycle,
                               request.earliest_cycle,
                               mean_request_count * access->response_port_cycles);
        completion_cycle = MAX(completion_cycle, unit->response_port_free_cycle);
    }
    /* The requests queue for the TMA instead of L1. */
    unit->l1_free_cycle = sm->tma_free_cycle;
    /* Stochastic rounding: a partial request is a whole one with that probability. */
    const int request_count =
        step->kind == STEP_BULK_COPY
            ? (int)MAX(mean_request_count + (sample_quantile(unit) + 0.5) / QUANTILE_COUNT, 1.0)
            : 0;
    for (int i = 0; i < request_count; i++) {
        const struct memory_response response = send_memory_request(&chip->memory, unit, &request);

        /* A store releases its shared-memory tile once the data has left the SM. */
        completion_cycle = MAX(completion_cycle, is_store ? unit->request_port_free_cycle
                                                          : response.completion_cycle);
    }
    sm->tma_free_cycle = unit->l1_free_cycle;
    unit->l1_free_cycle = l1_free_cycle;

    const int64_t done_cycle = (int64_t)completion_cycle + chip->card->l1.bulk_cycles;
    warp->open_copy_group_stamp =
        MAX(warp->open_copy_group_stamp, make_stall_stamp(done_cycle, STALL_MEMORY));
}
