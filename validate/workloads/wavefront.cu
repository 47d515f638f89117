/* The longest common subsequence of two strings. Each launch fills one diagonal of tiles of the
 * table, which has an extra first row and column of zeros. */
#include "workload.cuh"

constexpr int TILE = 32;

__global__ void fill_tiles(int *table, const char *a, const char *b, int n, int diagonal,
                           int first_row)
{
    __shared__ int cell[TILE + 1][TILE + 2];
    __shared__ char across[TILE];
    int t = threadIdx.x, tile_row = first_row + blockIdx.x, pitch = n + 1;
    int top = tile_row * TILE, left = (diagonal - tile_row) * TILE;
    int *corner = table + top * pitch + left;
    char row_letter = a[top + t];

    across[t] = b[left + t];
    cell[0][t + 1] = corner[t + 1];
    cell[t + 1][0] = corner[(t + 1) * pitch];
    if (t == 0)
        cell[0][0] = corner[0];
    __syncthreads();
    for (int step = 0; step < 2 * TILE - 1; step++) {
        int x = step - t;
        if (x >= 0 && x < TILE)
            cell[t + 1][x + 1] =
                row_letter == across[x] ? cell[t][x] + 1 : max(cell[t][x + 1], cell[t + 1][x]);
        __syncthreads();
    }
    for (int y = 1; y <= TILE; y++)
        corner[y * pitch + t + 1] = cell[y][t + 1];
}

static std::vector<int> compute_last_row(const std::vector<char> &a, const std::vector<char> &b)
{
    std::vector<int> row(b.size() + 1), above(b.size() + 1);
    for (char letter : a) {
        row.swap(above);
        for (size_t x = 0; x < b.size(); x++)
            row[x + 1] = std::max({ above[x] + (letter == b[x]), above[x + 1], row[x] });
    }
    return row;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "letters in a string", 3072, TILE, 16384, TILE });
    RandomGenerator random;
    auto a = random.generate_integers<char>(n, 4), b = random.generate_integers<char>(n, 4);
    DeviceArray<char> d_a(a), d_b(b);
    DeviceArray<int> d_table((n + 1) * (n + 1));

    d_table.fill_with_zeros();
    int tile_count = n / TILE;
    for (int diagonal = 0; diagonal < 2 * tile_count - 1; diagonal++) {
        int first_row = std::max(0, diagonal - tile_count + 1),
            end_row = std::min(diagonal + 1, tile_count);
        fill_tiles<<<end_row - first_row, TILE>>>(d_table.get(), d_a.get(), d_b.get(), n, diagonal,
                                                  first_row);
    }
    wait_for_kernels();

    expect_all_equal("last row", d_table.download(n * (n + 1), n + 1), compute_last_row(a, b));
}
