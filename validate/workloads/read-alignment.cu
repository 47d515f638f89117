/* Scores DNA reads against candidate windows of a genome by Smith-Waterman local alignment, with
 * one thread per read and one row of the score matrix in local memory. */
#include "workload.cuh"

constexpr int GENOME_LENGTH = 2000000;
constexpr int MAX_READ_LENGTH = 64, WINDOW_LENGTH = 80;
constexpr int MATCH_SCORE = 2, MISMATCH_SCORE = -3, GAP_SCORE = -4;

__host__ __device__ int compute_score(const char *read, int read_length, const char *window)
{
    int row[MAX_READ_LENGTH], max_score = 0;
    for (int j = 0; j < read_length; j++)
        row[j] = 0;
    for (int i = 0; i < WINDOW_LENGTH; i++) {
        int diagonal = 0, left = 0;
        for (int j = 0; j < read_length; j++) {
            int aligned = diagonal + (read[j] == window[i] ? MATCH_SCORE : MISMATCH_SCORE);
            diagonal = row[j];
            row[j] = left = max(max(aligned, 0), max(diagonal, left) + GAP_SCORE);
            max_score = max(max_score, left);
        }
    }
    return max_score;
}

__global__ void align_reads(int *scores, const char *reads, const int *lengths, const char *genome,
                            const int *positions, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        scores[i] = compute_score(reads + i * MAX_READ_LENGTH, lengths[i], genome + positions[i]);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "reads", 40000, 1, 2000000 });
    RandomGenerator random;
    auto genome = random.generate_integers<char>(GENOME_LENGTH, 4);
    auto positions = random.generate_integers(n, GENOME_LENGTH - WINDOW_LENGTH);
    std::vector<char> reads(n * MAX_READ_LENGTH);
    std::vector<int> lengths(n);
    for (int i = 0; i < n; i++) {
        lengths[i] = MAX_READ_LENGTH - random.sample_integer(16);
        int first = positions[i] + random.sample_integer(WINDOW_LENGTH - MAX_READ_LENGTH);
        for (int j = 0; j < lengths[i]; j++) /* one base in 20 is substituted */
            reads[i * MAX_READ_LENGTH + j] = genome[first + j] ^ (random.sample_integer(20) == 0);
    }
    DeviceArray<char> d_genome(genome), d_reads(reads);
    DeviceArray<int> d_positions(positions), d_lengths(lengths), d_scores(n);

    align_reads<<<count_blocks(n, 128), 128>>>(d_scores.get(), d_reads.get(), d_lengths.get(),
                                               d_genome.get(), d_positions.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_equal("score", i, d_scores.download_element(i),
                     compute_score(&reads[i * MAX_READ_LENGTH], lengths[i], &genome[positions[i]]));
}
