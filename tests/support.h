/* Common to all unit tests: cmocka, an arena, and a temporary directory. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/arena.h"
#include "base/error.h"

/* A test whose *state is a fresh arena. */
#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, arena_setup, arena_teardown)

int arena_setup(void **state);
int arena_teardown(void **state);

/* Returns a path in a directory that is empty when an ARENA_TEST starts and removed when it
 * ends. */
const char *get_temp_path(struct arena *arena, const char *name);

/* Writes `text` to get_temp_path(name), and returns that path. */
const char *write_temp_file(struct arena *arena, const char *name, const char *text);

/* Asserts that `input` opens, and returns its launch count. */
size_t count_launches(const char *input);

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    check_near(value, expected, tolerance, __FILE__, __LINE__)

void check_contains(const char *text, const char *substring, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

#endif
