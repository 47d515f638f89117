#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os/file.h"
#include "tests/support.h"

static const char *read_file_text(void **state, const char *path)
{
    struct error err;
    size_t count;
    const char *text = file_read(*state, path, 100, &count, &err);

    assert_non_null(text);
    return text;
}

static int count_files(void **state)
{
    DIR *directory = opendir(get_temp_path(*state, ""));
    int count = -2; /* . and .. */

    while (directory && readdir(directory))
        count++;
    assert_true(directory && closedir(directory) == 0);
    return count;
}

static mode_t get_file_mode(const char *path)
{
    struct stat status;

    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void a_file_over_max_bytes_is_rejected(void **state)
{
    const char *path = write_temp_file(*state, "a b.txt", "12345678");
    struct error err;
    size_t count;

    assert_string_equal(file_read(*state, path, 8, &count, &err), "12345678");
    assert_int_equal(count, 8);
    assert_null(file_read(*state, path, 7, &count, &err));
    assert_contains(err.message, "a b.txt: larger than the limit of 7 bytes");
    assert_null(file_read(*state, get_temp_path(*state, ""), 8, &count, &err));
    assert_contains(err.message, "cannot read: Is a directory");
}

static bool truncate_and_fail(const char *temporary, [[maybe_unused]] void *context,
                              struct error *err)
{
    assert_int_equal(truncate(temporary, 2), 0);
    return error_set(err, "writer failed");
}

static void a_failed_write_preserves_the_old_file(void **state)
{
    const char *path = write_temp_file(*state, "out", "old");
    struct error err;

    assert_false(file_replace_with(path, truncate_and_fail, nullptr, &err));
    assert_string_equal(err.message, "writer failed");
    assert_string_equal(read_file_text(state, path), "old");
    assert_int_equal(count_files(state), 1);
}

static void permissions_follow_the_umask_then_the_old_file(void **state)
{
    const char *path = get_temp_path(*state, "out");
    const mode_t previous = umask(027);
    struct error err;

    assert_true(file_replace(path, "old", 3, &err));
    umask(previous);
    assert_int_equal(get_file_mode(path) & 0777, 0640);
    assert_int_equal(chmod(path, 0604), 0);
    assert_true(file_replace(path, "new", 3, &err));
    assert_int_equal(get_file_mode(path) & 0777, 0604);
    assert_string_equal(read_file_text(state, path), "new");
}

static void replacement_preserves_a_symlink(void **state)
{
    const char *link = get_temp_path(*state, "link");
    struct error err;

    assert_int_equal(symlink("not yet there", link), 0);
    assert_true(file_replace(link, "one", 3, &err));
    assert_true(file_replace(link, "two", 3, &err));
    assert_true(S_ISLNK(get_file_mode(link)));
    assert_string_equal(read_file_text(state, get_temp_path(*state, "not yet there")), "two");
}

static void replacement_writes_into_a_pipe(void **state)
{
    const char *path = get_temp_path(*state, "pipe");
    struct error err;
    char text[8] = "";

    assert_int_equal(mkfifo(path, 0600), 0);

    const int reader = open(path, O_RDONLY | O_NONBLOCK);
    assert_true(file_replace(path, "plot", 4, &err));
    assert_int_equal(read(reader, text, sizeof text - 1), 4);
    assert_string_equal(text, "plot");
    assert_true(S_ISFIFO(get_file_mode(path)));
    close(reader);
}

static void redirected_standard_output_is_appended_to(void **state)
{
    const char *path = write_temp_file(*state, "log", "table,");
    const int log = open(path, O_WRONLY | O_APPEND);
    const int saved = dup(STDOUT_FILENO);
    struct error err;

    dup2(log, STDOUT_FILENO);
    const bool ok = file_replace("/dev/stdout", "plot", 4, &err);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(log);
    assert_true(ok);
    assert_string_equal(read_file_text(state, path), "table,plot");
}

static void the_writability_check_creates_no_file(void **state)
{
    struct error err;

    assert_true(file_check_writable(get_temp_path(*state, "out"), &err));
    assert_false(file_check_writable(get_temp_path(*state, "no/out"), &err));
    assert_contains(err.message, "no/out: cannot write: No such file or directory");
    assert_false(file_check_writable(get_temp_path(*state, ""), &err));
    assert_contains(err.message, "cannot write: Is a directory");
    assert_false(file_check_writable("", &err));
    assert_int_equal(count_files(state), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_file_over_max_bytes_is_rejected),
        ARENA_TEST(a_failed_write_preserves_the_old_file),
        ARENA_TEST(permissions_follow_the_umask_then_the_old_file),
        ARENA_TEST(replacement_preserves_a_symlink),
        ARENA_TEST(replacement_writes_into_a_pipe),
        ARENA_TEST(redirected_standard_output_is_appended_to),
        ARENA_TEST(the_writability_check_creates_no_file),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
