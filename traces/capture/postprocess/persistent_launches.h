/* Detects a persistent launch: its blocks divide the iterations of a loop among themselves (see
 * traces/sass/analysis/grid_stride_loops.h), and its grid is sized to the device's SM count. */
#ifndef TRACES_CAPTURE_POSTPROCESS_PERSISTENT_LAUNCHES_H
#define TRACES_CAPTURE_POSTPROCESS_PERSISTENT_LAUNCHES_H

#include "traces/sass/execute/warp_state.h"

struct persistence_inputs {
    const struct sass_function *sass;
    const struct launch_inputs *launch_inputs;
    const struct warp_path *paths; /* indexed by the launch's class_paths */
    uint32_t device_sm_count, granted_sm_count;
};

/* `launch` must have its block classes and memory profiles. Returns zeroes if it is not
 * persistent. */
struct persistent_loop persistent_launch_detect(const struct persistence_inputs *inputs,
                                                const struct launch *launch);

#endif
