/* warpstep-calibrate: measures the parameters of models/card.h on the first GPU. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

struct benchmark_topic {
    const char *name;
    void (*measure)(const struct gpu_context *gpu);
};

static const struct benchmark_topic topics[] = {
    { "pipes", measure_pipes },         { "tensor", measure_tensor },
    { "control", measure_control },     { "l1", measure_l1 },
    { "bandwidth", measure_bandwidth }, { "latency", measure_latency },
    { "retention", measure_retention }, { "dispatch", measure_dispatch },
    { "topology", measure_topology },   { "host", measure_host },
};
constexpr int TOPIC_COUNT = sizeof topics / sizeof *topics;

static void print_usage(FILE *stream)
{
    fputs("usage: warpstep-calibrate [--curves] [TOPIC...]\n"
          "Prints key<TAB>value<TAB>method for each parameter of the first GPU, which should be\n"
          "idle. --curves adds the raw points, as # curve<TAB>x<TAB>y.\nTopics:",
          stream);
    for (const struct benchmark_topic &topic : topics)
        fprintf(stream, " %s", topic.name);
    fputs("\n", stream);
}

/* Runs in a child process, because a fault makes a CUDA context unusable and CUPTI slows later
 * launches. */
static bool run_topic(const struct benchmark_topic *topic, bool prints_curves)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        const struct gpu_context gpu = gpu_open(prints_curves);
        topic->measure(&gpu);
        exit(ferror(stdout) ? 1 : 0);
    }
    if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
        return true;
    fprintf(stderr, "warpstep-calibrate: topic %s failed\n", topic->name);
    return false;
}

static int find_topic(const char *name)
{
    for (int i = 0; i < TOPIC_COUNT; i++)
        if (strcmp(name, topics[i].name) == 0)
            return i;
    return -1;
}

int main(int argc, char **argv)
{
    bool prints_curves = false, runs_all = true, is_selected[TOPIC_COUNT] = {}, ok = true;

    for (int i = 1; i < argc; i++) {
        const int topic = find_topic(argv[i]);
        if (topic >= 0) {
            is_selected[topic] = true;
            runs_all = false;
        } else if (strcmp(argv[i], "--curves") == 0) {
            prints_curves = true;
        } else if (strcmp(argv[i], "--help") == 0) {
            print_usage(stdout);
            return 0;
        } else {
            fprintf(stderr, "warpstep-calibrate: unknown argument '%s'\n", argv[i]);
            print_usage(stderr);
            return 2;
        }
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 0; i < TOPIC_COUNT; i++)
        if (runs_all || is_selected[i])
            ok &= run_topic(&topics[i], prints_curves);
    return ok ? 0 : 1;
}
