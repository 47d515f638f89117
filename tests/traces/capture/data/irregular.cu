/* Kernels whose blocks do unequal work. irregular.tar.gz holds the raw records of `irregular small`
 * on an H100, and ncu-records.csv the counts of Nsight Compute. The arguments `escape`, `search`,
 * `nested` and `sparse` select full-size launches. */
#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

constexpr int MAX_QUEENS = 16, SEARCH_THREADS = 64;

__device__ int get_thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

/* A loop with no memory access, whose trip count depends only on indices and parameters. */
__global__ void escape_tiles(int *image, float left, float top, float pixel, int limit)
{
    int column = get_thread_index(), row = blockIdx.y * blockDim.y + threadIdx.y, count = 0;
    float cx = left + column * pixel, cy = top + row * pixel, x = 0, y = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
        float next_x = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next_x;
    }
    image[row * gridDim.x * blockDim.x + column] = count;
}

/* The same in FP64, in a one-dimensional grid, and with lanes that return from inside the loop. */
__global__ void escape_rows(int *image, int width, int limit)
{
    int i = get_thread_index();
    double x = 3.0 * (i % width) / width - 1.5, y = 3.0 * (i / width) / width - 1.5;
    for (int count = 0; count < limit; count++) {
        double next_x = x * x - y * y - 0.7269;
        y = 2 * x * y + 0.1889;
        x = next_x;
        if (x * x + y * y > 4) {
            image[i] = count;
            return;
        }
    }
}

/* A loop with no memory access, whose trip count is loaded. */
__global__ void loaded_trips(float *out, const int *trip_counts)
{
    float x = threadIdx.x;
    for (int k = trip_counts[get_thread_index() / 32]; k > 0; k--)
        x = x * x * 0.25f + 0.5f;
    out[get_thread_index()] = x;
}

struct Board {
    unsigned columns, left, right, choices;

    __host__ __device__ Board place_queen(unsigned bit, unsigned full) const
    {
        Board next = { columns | bit, (left | bit) << 1, (right | bit) >> 1 };
        next.choices = full & ~(next.columns | next.left | next.right);
        return next;
    }
};

__device__ int count_solutions(Board board, unsigned full, Board *stack, int stride)
{
    int depth = 0, count = 0;
    stack[0] = board;
    while (depth >= 0) {
        board = stack[depth * stride];
        if (!board.choices) {
            depth--;
            continue;
        }
        unsigned bit = board.choices & -board.choices;
        stack[depth * stride].choices = board.choices ^ bit;
        if ((board.columns | bit) == full)
            count++;
        else
            stack[++depth * stride] = board.place_queen(bit, full);
    }
    return count;
}

__global__ void queens_local(int *out, const Board *boards, int board_count, unsigned full)
{
    Board stack[MAX_QUEENS];
    if (get_thread_index() < board_count)
        atomicAdd(out, count_solutions(boards[get_thread_index()], full, stack, 1));
}

/* The stack is the placed columns, packed in one register, so the search accesses no memory. */
__global__ void queens_registers(int *out, const Board *boards, int board_count, int size)
{
    if (get_thread_index() >= board_count)
        return;
    const Board board = boards[get_thread_index()];
    unsigned long long stack = 0, left = board.left, right = (unsigned long long)board.right << 32;
    unsigned columns = board.columns, full = (1U << size) - 1, choices = board.choices;
    int depth = 0, count = 0;
    while (choices || depth > 0) {
        if (choices) {
            unsigned long long bit = choices & -choices;
            stack = stack << 4 | (__ffs(choices) - 1);
            columns |= bit;
            left = (left | bit) << 1;
            right = (right | bit << 32) >> 1;
            choices = full & ~(columns | left | right >> 32);
            count += columns == full;
            depth++;
        } else {
            unsigned long long bit = 1U << (stack & 15);
            stack >>= 4;
            columns ^= bit;
            left = left >> 1 ^ bit;
            right = right << 1 ^ bit << 32;
            choices = full & ~(columns | left | right >> 32) & -(2 * bit);
            depth--;
        }
    }
    out[get_thread_index()] = count;
}

__device__ int count_recursively(Board board, unsigned full)
{
    int count = board.columns == full;
    for (unsigned choices = board.choices; choices; choices &= choices - 1)
        count += count_recursively(board.place_queen(choices & -choices, full), full);
    return count;
}

__global__ void queens_recursive(int *out, const Board *boards, int board_count, unsigned full)
{
    if (get_thread_index() < board_count)
        out[get_thread_index()] = count_recursively(boards[get_thread_index()], full);
}

__device__ bool is_safe(const int *columns, int row, int column)
{
    for (int i = 0; i < row; i++)
        if (columns[i] == column || abs(columns[i] - column) == row - i)
            return false;
    return true;
}

/* Nested loops with early exits. The thread's index gives the first rows, and most are invalid. */
__global__ void queens_nested(int *out, int size, int fixed_rows)
{
    int columns[MAX_QUEENS], count = 0, row = 0;
    for (int digits = get_thread_index(); row < fixed_rows; row++, digits /= size) {
        columns[row] = digits % size;
        if (!is_safe(columns, row, columns[row]))
            return;
    }
    columns[row] = -1;
    while (row >= fixed_rows) {
        int column = columns[row] + 1;
        while (column < size && !is_safe(columns, row, column))
            column++;
        if (column == size) {
            row--;
            continue;
        }
        columns[row] = column;
        if (row == size - 1)
            count++;
        else
            columns[++row] = -1;
    }
    atomicAdd(out, count);
}

template <int LANES>
__global__ void sparse_rows(float *y, const int *starts, const int *columns, const float *x)
{
    int row = get_thread_index() / LANES;
    float sum = 0;
    for (int k = starts[row] + threadIdx.x % LANES; k < starts[row + 1]; k += LANES)
        sum += x[columns[k]];
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % LANES == 0)
        y[row] = sum;
}

template <typename T> static T *upload_vector(const std::vector<T> &values)
{
    T *copy;
    cudaMalloc(&copy, values.size() * sizeof(T));
    cudaMemcpy(copy, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return copy;
}

/* Pareto-distributed, with shape 1.2. */
static std::vector<int> generate_lengths(int count, int min_length, int max_length)
{
    std::vector<int> lengths(count);
    unsigned long long seed = 1;
    for (int &length : lengths) {
        seed = seed * 6364136223846793005 + 1442695040888963407;
        length =
            std::min(min_length * pow(((seed >> 40) + 1) * 0x1p-24, -1 / 1.2), 1. * max_length);
    }
    return lengths;
}

static std::vector<Board> list_boards(int size, int row_count)
{
    const unsigned full = (1U << size) - 1;
    std::vector<Board> boards = { { 0, 0, 0, full } };
    for (int row = 0; row < row_count; row++) {
        std::vector<Board> next;
        for (const Board &board : boards)
            for (unsigned choices = board.choices; choices; choices &= choices - 1)
                next.push_back(board.place_queen(choices & -choices, full));
        boards = next;
    }
    return boards;
}

static void launch_escapes(int *out, int width, int limit)
{
    escape_tiles<<<dim3(width / 16, width / 16), dim3(16, 16)>>>(out, -0.80f, 0.10f, 0.1f / width,
                                                                 limit);
    escape_rows<<<width * width / 512, 128>>>(out, width / 2, limit / 2);
    loaded_trips<<<width * width / 256, 128>>>(
        (float *)out, upload_vector(generate_lengths(width * width / 64, 200, 40 * limit)));
}

static void launch_searches(int *out, int size, int row_count, bool is_nested)
{
    const std::vector<Board> boards = list_boards(size, row_count);
    const Board *copy = upload_vector(boards);
    const int count = boards.size(), block_count = (count + SEARCH_THREADS - 1) / SEARCH_THREADS;
    if (is_nested) {
        queens_recursive<<<block_count, SEARCH_THREADS>>>(out, copy, count, (1U << size) - 1);
        queens_nested<<<pow(size, row_count) / SEARCH_THREADS, SEARCH_THREADS>>>(out, size,
                                                                                 row_count);
    } else {
        queens_local<<<block_count, SEARCH_THREADS>>>(out, copy, count, (1U << size) - 1);
        queens_registers<<<block_count, SEARCH_THREADS>>>(out, copy, count, size);
    }
}

static void launch_sparse_rows(int *out, int row_count, int max_length)
{
    std::vector<int> starts = { 0 }, columns;
    for (int length : generate_lengths(row_count, 3, max_length))
        starts.push_back(starts.back() + length);
    for (int k = 0; k < starts.back(); k++)
        columns.push_back(k * 2654435761U % row_count);
    const int *device_starts = upload_vector(starts), *device_columns = upload_vector(columns);
    float *x = (float *)out, *y = x + row_count;
    sparse_rows<1><<<row_count / 128, 128>>>(y, device_starts, device_columns, x);
    sparse_rows<32><<<row_count / 8, 256>>>(y, device_starts, device_columns, x);
}

int main(int argc, char **argv)
{
    int *out = upload_vector(std::vector<int>(1 << 22));

    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "escape")) {
            launch_escapes(out, 2048, 2000);
        } else if (!strcmp(argv[i], "search")) {
            launch_searches(out, 14, 5, false);
        } else if (!strcmp(argv[i], "nested")) {
            launch_searches(out, 12, 4, true);
        } else if (!strcmp(argv[i], "sparse")) {
            launch_sparse_rows(out, 1 << 18, 20000);
        } else {
            launch_escapes(out, 256, 500);
            launch_searches(out, 8, 3, false);
            launch_searches(out, 7, 3, true);
            launch_sparse_rows(out, 1024, 500);
        }
    return cudaDeviceSynchronize() != cudaSuccess;
}
