#include "traces/sass/execute/convergence.h"

static void add_group(struct convergence_state *warp, struct lane_group group, bool may_merge)
{
    for (int i = 0; may_merge && i < warp->group_count; i++) {
        struct lane_group *other = &warp->groups[i];

        if (other->pc == group.pc && other->barrier_index == group.barrier_index &&
            other->awaited_lane_mask == group.awaited_lane_mask) {
            other->lane_mask |= group.lane_mask;
            return;
        }
    }
    if (group.lane_mask)
        warp->groups[warp->group_count++] = group;
}

void convergence_suspend_group(struct convergence_state *warp, struct lane_group group)
{
    add_group(warp, group,
              group.barrier_index != NO_CONVERGENCE_BARRIER || group.awaited_lane_mask);
}

static bool is_runnable(const struct convergence_state *warp, const struct lane_group *group)
{
    const uint32_t awaited_lanes = group->barrier_index == NO_CONVERGENCE_BARRIER
                                       ? group->awaited_lane_mask
                                       : warp->barriers[group->barrier_index].lane_mask;

    return (awaited_lanes & warp->live_lane_mask & ~group->lane_mask) == 0;
}

bool convergence_pop_group(struct convergence_state *warp, struct lane_group *group)
{
    uint64_t best_rank = UINT64_MAX;
    int best = -1;

    /* If every group is blocked, the awaited lanes will never arrive, so the group with the lowest
     * pc resumes. */
    for (int i = 0; i < warp->group_count; i++) {
        const uint64_t rank =
            (uint64_t)!is_runnable(warp, &warp->groups[i]) << 32 | warp->groups[i].pc;

        if (rank < best_rank) {
            best_rank = rank;
            best = i;
        }
    }
    if (best < 0)
        return false;
    *group = warp->groups[best];
    warp->groups[best] = warp->groups[--warp->group_count];
    if (group->barrier_index != NO_CONVERGENCE_BARRIER)
        warp->barriers[group->barrier_index].lane_mask &= ~group->lane_mask;
    group->barrier_index = NO_CONVERGENCE_BARRIER;
    return true;
}

void convergence_open_barrier(struct convergence_state *warp, uint32_t pc,
                              uint32_t barrier_register, uint32_t lanes)
{
    /* Lanes that execute the BSSY at `pc` again have left its earlier barrier without a BSYNC. */
    for (int i = 0; i < warp->barrier_count; i++)
        warp->barriers[i].lane_mask &=
            warp->barriers[i].setup_pc == pc ? ~lanes & warp->live_lane_mask : warp->live_lane_mask;
    while (warp->barrier_count > 0 && warp->barriers[warp->barrier_count - 1].lane_mask == 0)
        warp->barrier_count--;
    if (warp->barrier_count < MAX_CONVERGENCE_BARRIERS)
        warp->barriers[warp->barrier_count++] =
            (struct convergence_barrier){ pc, barrier_register, lanes };
}

void convergence_save_barrier(struct convergence_state *warp, int barrier_index)
{
    const int count = warp->group_count;

    warp->barriers[barrier_index].setup_pc = UINT32_MAX;
    warp->group_count = 0;
    for (int i = 0; i < count; i++)
        add_group(warp, warp->groups[i], true);
}

int convergence_find_barrier(const struct convergence_state *warp, uint32_t barrier_register,
                             uint32_t lanes)
{
    int i = warp->barrier_count - 1;

    while (i >= 0 && (warp->barriers[i].barrier_register != barrier_register ||
                      !(warp->barriers[i].lane_mask & lanes)))
        i--;
    return i;
}
