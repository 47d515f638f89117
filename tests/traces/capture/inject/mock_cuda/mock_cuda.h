/* A mock of libcupti and of the driver functions that the timing library calls. The functions below
 * generate the callbacks and activity records that CUDA would. */
#ifndef TESTS_TRACES_CAPTURE_INJECT_MOCK_CUDA_MOCK_CUDA_H
#define TESTS_TRACES_CAPTURE_INJECT_MOCK_CUDA_MOCK_CUDA_H

#include <cupti.h>

/* Loads the injected library, as the driver does when it initializes. */
void mock_cuda_load_injection(void);

/* Loads the injected library and creates a context. */
void mock_cuda_create_context(void);

/* Records a call that returns `result`. A NULL `name` is a call that this CUPTI version lacks. */
void mock_cuda_record_call(const char *name, uint32_t result);

/* Records the kernel of tests/traces/capture/data/matmul.tar.gz and its launch call. */
void mock_cuda_launch_kernel(uint32_t device);
void mock_cuda_copy_peer(uint32_t source_device, uint32_t target_device);
void mock_cuda_record_marker(CUpti_ActivityFlag flag, const char *name);
void mock_cuda_drop_record(void);

#endif
