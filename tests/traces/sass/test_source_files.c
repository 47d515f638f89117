/* Source locations, from the lines that `nvdisasm -g` prints. */
#include "tests/fixtures/sass.h"
#include "traces/sass/decode/source_files.h"

static const char listing[] =
    "\t.target\tsm_90\nf:\n"
    " /*0000*/ NOP ;\n"
    "\t//## File \"/home/user/scan.cu\", line 12\n"
    " /*0010*/ NOP ;\n"
    " /*0020*/ NOP ;\n"
    "\t//## File \"C:\\include\\a; b.h\", line 3 inlined at \"/a/b\", line 9\n"
    " /*0030*/ NOP ;\n"
    "\t//## File \"scan.cu\", line 13\n"
    " /*0040*/ NOP ;\n"
    "\t//## File \"/home/user/scan.cu\", line 0\n"
    " /*0050*/ NOP ;\n"
    "\t.section\t.text.g\ng:\n"
    "\t//## File \"/home/user/sort.cu\", line 7\n"
    " /*0000*/ NOP ;\n"
    "\t//## File \"/home/user/scan.cu\", line 20\n"
    " /*0010*/ NOP ;\n";

static void assert_location(const struct instruction *instruction, uint32_t file, uint32_t line)
{
    assert_int_equal(instruction->source.file_index, file);
    assert_int_equal(instruction->source.line_number, line);
}

static void a_location_has_a_base_name_and_applies_until_the_next(void **state)
{
    const struct sass_function *sass = decode_listing(*state, listing, "f");

    assert_int_equal(sass->source_file_count, 2);
    assert_string_equal(sass->source_files[0], "scan.cu");
    assert_string_equal(sass->source_files[1], "a; b.h");
    assert_location(&sass->trace_code[0], 0, 0);
    assert_location(&sass->trace_code[1], 1, 12);
    assert_location(&sass->trace_code[2], 1, 12);
    assert_location(&sass->trace_code[3], 2, 3);
    assert_location(&sass->trace_code[4], 1, 13);
    assert_location(&sass->trace_code[5], 0, 0);
}

static void a_trace_numbers_the_files_of_all_its_kernels(void **state)
{
    struct trace trace = { .arena = *state };
    const struct instruction *first =
        source_files_copy_code(&trace, decode_listing(*state, listing, "f"));
    const struct instruction *second =
        source_files_copy_code(&trace, decode_listing(*state, listing, "g"));

    assert_int_equal(trace.source_file_count, 3);
    assert_string_equal(trace.source_files[2], "sort.cu");
    assert_location(&first[0], 0, 0);
    assert_location(&first[3], 2, 3);
    assert_location(&second[0], 3, 7);
    assert_location(&second[1], 1, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_location_has_a_base_name_and_applies_until_the_next),
        ARENA_TEST(a_trace_numbers_the_files_of_all_its_kernels),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
