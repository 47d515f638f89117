/* Counts N-queens solutions by backtracking in registers. A thread's index encodes the columns of
 * the first rows; most of these prefixes are invalid, so blocks do very unequal work. */
#include "workload.cuh"

constexpr int PREFIX_LENGTH = 5;
constexpr int MIN_SIDE = 8, MAX_SIDE = 15;
constexpr int SOLUTION_COUNTS[] = { 92, 352, 724, 2680, 14200, 73712, 365596, 2279184 };

/* Bit masks of the occupied columns and diagonals. */
struct Board {
    int side;
    unsigned columns = 0, diagonals = 0, antidiagonals = 0;

    __device__ unsigned get_free_columns(int row) const
    {
        return ~(columns | diagonals >> (side - row) | antidiagonals >> row) & ((1u << side) - 1);
    }
    __device__ void toggle_queen(int row, int col)
    {
        columns ^= 1u << col;
        diagonals ^= 1u << (col + side - row);
        antidiagonals ^= 1u << (col + row);
    }
};

__global__ void count_solutions(int *total, int side, int prefix_count)
{
    int prefix = blockIdx.x * blockDim.x + threadIdx.x;
    if (prefix >= prefix_count)
        return;
    Board board = { side };
    for (int row = PREFIX_LENGTH - 1; row >= 0; row--, prefix /= side) {
        if (!(board.get_free_columns(row) >> prefix % side & 1))
            return;
        board.toggle_queen(row, prefix % side);
    }

    uint64_t stack = 0; /* four bits for the column of each queen after the prefix */
    int row = PREFIX_LENGTH, min_col = 0, count = 0;
    while (true) {
        unsigned candidates = board.get_free_columns(row) & ~0u << min_col;
        if (candidates) {
            int col = __ffs(candidates) - 1;
            board.toggle_queen(row++, col);
            stack = stack << 4 | col;
            min_col = 0;
            count += row == side;
        } else if (row > PREFIX_LENGTH) {
            board.toggle_queen(--row, stack & 15);
            min_col = (stack & 15) + 1;
            stack >>= 4;
        } else {
            break;
        }
    }
    atomicAdd(total, count);
}

int main(int argc, char **argv)
{
    int side = parse_size_argument(argc, argv, { "queens", 14, MIN_SIDE, MAX_SIDE });
    int prefix_count = lround(pow(side, PREFIX_LENGTH));
    DeviceArray<int> d_total(1);

    d_total.fill_with_zeros();
    count_solutions<<<count_blocks(prefix_count, 128), 128>>>(d_total.get(), side, prefix_count);
    wait_for_kernels();

    expect_equal("solution count", 0, d_total.download_element(0),
                 SOLUTION_COUNTS[side - MIN_SIDE]);
}
