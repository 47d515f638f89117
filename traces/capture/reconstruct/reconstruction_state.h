/* The private state of path reconstruction, and the functions that its source files share. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_RECONSTRUCTION_STATE_H
#define TRACES_CAPTURE_RECONSTRUCT_RECONSTRUCTION_STATE_H

#include "traces/capture/reconstruct/path_reconstruction.h"
#include "traces/sass/analysis/reachability.h"
#include "traces/sass/execute/convergence.h"

/* The lanes that can reach their next event through each edge of a branch, cached for one
 * log_version. */
struct branch_edges {
    uint64_t log_version;
    uint32_t target_lane_mask, fall_through_lane_mask;
    bool was_decided_by_log; /* rule 1 has resolved this branch before */
};

enum { MAX_POLLS = 8, FRAME_WORD_COUNT = 128 };

/* A poll, and the path's step count before it. */
struct poll_record {
    uint32_t pc;
    size_t step_count;
};

struct inter_block_wait_state {
    uint64_t polled_address; /* the address of the current series of consecutive polls, or 0 */
    struct poll_record polls[MAX_POLLS];
    int poll_count;
    uint64_t lock_address;       /* the last polled address, until the warp writes to it */
    uint64_t published_address;  /* the address of the warp's last volatile store */
    size_t look_back_step_count; /* during a look-back: the steps up to its STEP_LOOK_BACK */
};

/* An mbarrier test whose result predicate has not been read yet. */
struct pending_mbarrier_test {
    uint16_t predicate_register;
    struct sync_op wait_op;
};

struct path_reconstructor {
    struct reconstruction_options options;
    struct reachability *reachability;
    struct branch_edges *branch_edges;
    uint64_t log_version;
    struct warp_state state;
    struct convergence_state convergence;
    struct log_cursor cursor;
    struct logged_access access;

    uint32_t warp_index;
    struct path_builder *path_builder;
    struct reconstruction_totals *totals;
    uint32_t run_start_index;
    double instruction_count;
    double cycles_since_event;
    struct inter_block_wait_state wait_state;
    struct pending_mbarrier_test pending_tests[WARP_LANES];
    int pending_test_count;
    size_t next_sync_op_index;
    struct {
        struct lane_words values;
        uint32_t known_lane_mask;
    } stack_frame[FRAME_WORD_COUNT]; /* the first words of the stack frame */
};

/* Beyond max_instruction_count, computed conditions are treated as unknown, so that every loop
 * terminates. */
static inline bool reconstructor_is_over_limit(const struct path_reconstructor *reconstructor)
{
    return reconstructor->instruction_count > reconstructor->options.max_instruction_count;
}

/* Adds the instructions in [run_start_index, end) to the path, as one step of `kind`. */
void reconstructor_end_run(struct path_reconstructor *reconstructor, enum step_kind kind,
                           uint32_t end);

/* Detects inter-block waits. Call for each event, once it is in reconstructor->access. */
void reconstructor_track_waits(struct path_reconstructor *reconstructor, uint32_t pc,
                               uint32_t lanes);

/* Executes an instruction for which sass_is_sync_op() is true. */
void reconstructor_execute_sync_op(struct path_reconstructor *reconstructor,
                                   const struct sass_instruction *instruction,
                                   const struct lane_group *group);

/* Call before instruction `pc`. Emits a wait for each pending test whose predicate the instruction
 * reads, and drops those whose predicate it overwrites. */
void reconstructor_retire_tests(struct path_reconstructor *reconstructor, uint32_t pc);

/* Emit the sync ops of a named barrier, and of WARPGROUP.ARRIVE. */
void reconstructor_record_barrier(struct path_reconstructor *reconstructor, uint32_t pc,
                                  uint32_t lanes);
void reconstructor_sync_warpgroup(struct path_reconstructor *reconstructor, uint32_t pc);

/* Suspends each lane of `group` at its successor of a jump, return or exit, or ends the lane. */
void reconstructor_resolve_branch(struct path_reconstructor *reconstructor,
                                  const struct sass_instruction *instruction,
                                  const struct lane_group *group);

/* Moves each of `lanes`, whose path contradicts the log, to its next event. Ends the lanes that
 * have no next event. */
void reconstructor_resync_lanes(struct path_reconstructor *reconstructor, uint32_t lanes);

/* Reads the next events of `lanes` into reconstructor->access. */
void reconstructor_consume_events(struct path_reconstructor *reconstructor, uint32_t lanes);

/* Returns the subset of `lanes` whose next event is reachable from instruction `from`. */
uint32_t reconstructor_find_reaching_lanes(struct path_reconstructor *reconstructor, uint32_t from,
                                           uint32_t lanes);

/* Returns the conjunction of a branch's guard and its predicate operand. */
struct predicate_value reconstructor_read_condition(const struct path_reconstructor *reconstructor,
                                                    const struct sass_instruction *instruction);

/* Stores the guard's value that the log implies for `lanes`, for use by later instructions. */
void reconstructor_set_guard(struct path_reconstructor *reconstructor,
                             const struct sass_instruction *instruction, uint32_t lanes,
                             uint32_t true_lanes);

#endif
