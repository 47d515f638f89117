#include "base/arithmetic.h"
#include "base/string_interner.h"
#include "output/short_names.h"
#include "output/text.h"
#include "tests/support.h"

static const char *shorten_single_name(void **state, const char *name, size_t width)
{
    return short_names_get(short_names_new(*state, &name, 1, width), name);
}

static void parameters_and_return_type_are_removed(void **state)
{
    assert_string_equal(shorten_single_name(state, "void ns::f<int, 4>(float*, void (*)(int))", 40),
                        "ns::f<int, 4>");
    assert_string_equal(shorten_single_name(state, "void (anonymous namespace)::f(int)", 40), "f");
    assert_string_equal(
        shorten_single_name(state, "heat::diffuse[abi:v1][abi:cw51cXTL](Array<float, 2>)", 40),
        "heat::diffuse");
    assert_string_equal(shorten_single_name(state, "f[abi:v1", 40), "f[abi:v1");
    assert_string_equal(shorten_single_name(state, "my scan (naive)", 40), "my scan (naive)");
    assert_string_equal(shorten_single_name(state, "a>>b))", 40), "a>>b))");
}

static void a_long_name_keeps_its_base_name_and_key_argument(void **state)
{
    const char *name = "void lib::v2::reduce<lib::policy<float, 256>, int>(int)";

    assert_string_equal(shorten_single_name(state, name, 31), "reduce<policy<float, 256>, int>");
    assert_string_equal(shorten_single_name(state, name, 30), "reduce<policy>");
    assert_string_equal(
        shorten_single_name(state, "void normalise_rows<float, unsigned int, true>(int)", 20),
        "normalise_rows");
    assert_string_equal(
        shorten_single_name(state, "void lib::Kernel<lib_sgemm_256x128_nn_align1>(int)", 24),
        "Kernel<lib_sgemm_256...>");
}

static void the_key_argument_is_the_innermost_template_or_function(void **state)
{
    assert_string_equal(shorten_single_name(state,
                                            "void a::each<4, a::Unary<float, a::b::Mul<c::Half> >, "
                                            "std::array<std::vector<char*>, 2ul> >(int)",
                                            30),
                        "each<Mul>");
    assert_string_equal(
        shorten_single_name(state,
                            "void a::each<4, a::wrap<a::(anonymous namespace)::clamp(a::Iter<int>"
                            "&)::{lambda()#1}::operator()() const::{lambda(float)#1}> >(int)",
                            30),
        "each<clamp>");
}

static void a_shared_base_name_is_truncated_before_the_key_argument(void **state)
{
    const char *const full[] = { "void vectorized_elementwise_kernel<4, Multiplier<float> >(int)",
                                 "void vectorized_elementwise_kernel<4, Sum<float> >(int)" };
    struct short_names *names = short_names_new(*state, full, 2, 30);

    assert_string_equal(shorten_single_name(state, full[0], 30), "vectorized_elementwise_kernel");
    assert_string_equal(short_names_get(names, full[0]), "vectorized_elem...<Multiplier>");
    assert_string_equal(short_names_get(names, full[1]), "vectorized_elementwise<Sum>");
}

static void colliding_names_get_a_distinguishing_token_or_number(void **state)
{
    const char *const full[] = {
        "scale(float*)",
        "scale(double*)",
        "sm90_implicit_gemm_f32_f32_tilesize128x64x32_cudnn",
        "sm90_implicit_gemm_f32_f32_tilesize256x64x32_cudnn",
        "void transpose_in_large_tiles<true, false>(int)",
        "void transpose_in_large_tiles<false, true>(int)",
        "scale(float*)",
    };
    const char *const expected[] = {
        "scale [float]",
        "scale [double]",
        "sm90_implicit_g... [128x64x32]",
        "sm90_implicit_g... [256x64x32]",
        "transpose_in_large_tiles",
        "transpose_in_large_tiles #2",
        "scale [float]",
    };
    struct short_names *names = short_names_new(*state, full, COUNT_OF(full), 30);

    for (size_t i = 0; i < COUNT_OF(full); i++)
        assert_string_equal(short_names_get(names, full[i]), expected[i]);
}

static void the_key_argument_is_the_preferred_distinguishing_token(void **state)
{
    const char *const full[] = {
        "void elementwise_kernel<a::wrap<a::first::Multiply<int> > >(int)",
        "void elementwise_kernel<a::wrap<a::other::silu_op<int> > >(int)"
    };
    struct short_names *names = short_names_new(*state, full, 2, 21);

    assert_contains(short_names_get(names, full[0]), "Multi");
    assert_contains(short_names_get(names, full[1]), "silu");
}

/* The C++ library does not demangle names of over 1,024 bytes. */
static void a_name_that_is_still_mangled_gives_its_function_and_first_argument(void **state)
{
    const char *const full[] = { "_ZN7cutlass6KernelINS_4conv4GemmILi64EEEEEvNT_6ParamsE",
                                 "_ZN7cutlass6KernelINS_4conv4GemmILi32EEEEEvNT_6ParamsE" };
    struct short_names *names = short_names_new(*state, full, 2, 30);

    assert_string_equal(short_names_get(names, full[0]), "Kernel<Gemm>");
    assert_string_equal(short_names_get(names, full[1]), "Kernel<Gemm> #2");
    assert_string_equal(shorten_single_name(state, "_Z4scanILi4EEvPf", 30), "scan<...>");
    assert_string_equal(shorten_single_name(state, "_Z99999999999999999999cut", 30), "cut");
    assert_string_equal(shorten_single_name(state, "_ZS", 30), "_ZS");
}

static void thousands_of_similar_names_stay_unique_at_any_width(void **state)
{
    enum { NAME_COUNT = 2048 };
    const char *full[NAME_COUNT] = { "k #2", "k(int, long)", "k(long, int)", "<", "\x01", "\\x01" };

    for (int i = 6; i < NAME_COUNT; i++)
        full[i] = arena_printf(*state, "void \u884c\u5217_with_a_long_name<Op<%d, %d>, %d>(int)",
                               i % 8, i / 8 % 8, i / 64);
    for (size_t width = MIN_SHORT_NAME_WIDTH; width < 50; width += 11) {
        struct short_names *names = short_names_new(*state, full, NAME_COUNT, width);
        struct string_interner seen = {};

        for (size_t i = 0; i < NAME_COUNT; i++) {
            assert_int_equal(string_intern(*state, &seen, short_names_get(names, full[i])), i);
            assert_in_range(text_measure_width(short_names_get(names, full[i])), 1, width);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(parameters_and_return_type_are_removed),
        ARENA_TEST(a_long_name_keeps_its_base_name_and_key_argument),
        ARENA_TEST(the_key_argument_is_the_innermost_template_or_function),
        ARENA_TEST(a_shared_base_name_is_truncated_before_the_key_argument),
        ARENA_TEST(colliding_names_get_a_distinguishing_token_or_number),
        ARENA_TEST(the_key_argument_is_the_preferred_distinguishing_token),
        ARENA_TEST(a_name_that_is_still_mangled_gives_its_function_and_first_argument),
        ARENA_TEST(thousands_of_similar_names_stay_unique_at_any_width),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
