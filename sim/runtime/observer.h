/* Callbacks through which an analysis observes one simulation. They run on the simulating thread,
 * and their arguments are valid only until they return. Either may be NULL. */
#ifndef SIM_RUNTIME_OBSERVER_H
#define SIM_RUNTIME_OBSERVER_H

struct card;
struct kernel_instance;
struct launch_misses;
struct launch_time;
struct node_cost;
struct kernel_stats;

struct simulation_observer {
    /* Called after each simulated launch. The result becomes its launch_time.observer_data. */
    const void *(*on_launch)(void *context, const struct kernel_instance *instance,
                             const struct launch_misses *misses, const struct kernel_stats *stats);
    /* Called once every node has a cost. `times` comes from simulate_launch_sequence().
     * `durations_ns` has each launch's cost plus the delay from launches that overlap it. */
    void (*on_nodes)(void *context, const struct card *card, const struct node_cost *costs,
                     const struct launch_time *const *times, const double *durations_ns);
    void *context;
};

#endif
