/* CRC-32 of many messages, a byte at a time through a table in global memory. */
#include "workload.cuh"

constexpr int WORDS_PER_MESSAGE = 256;

/* Word w of message m is at words[w * message_count + m], so that a warp reads whole lines. */
__global__ void compute_checksums(unsigned *out, const unsigned *words, int message_count,
                                  const unsigned *table)
{
    int message = blockIdx.x * blockDim.x + threadIdx.x;
    if (message >= message_count)
        return;
    unsigned crc = ~0u;
    for (int w = 0; w < WORDS_PER_MESSAGE; w++) {
        crc ^= words[w * message_count + message];
        for (int byte = 0; byte < 4; byte++)
            crc = table[crc & 255] ^ crc >> 8;
    }
    out[message] = ~crc;
}

static unsigned shift_crc(unsigned crc, int bit_count)
{
    for (int bit = 0; bit < bit_count; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}

int main(int argc, char **argv)
{
    int message_count = parse_size_argument(argc, argv, { "messages", 300000, 1, 1300000 });
    RandomGenerator random;
    auto words =
        generate_tiled_integers<unsigned>(random, message_count * WORDS_PER_MESSAGE, UINT32_MAX);
    std::vector<unsigned> table(256);
    for (unsigned byte = 0; byte < 256; byte++)
        table[byte] = shift_crc(byte, 8);
    DeviceArray<unsigned> d_words(words), d_table(table), d_out(message_count);

    compute_checksums<<<count_blocks(message_count, 256), 256>>>(d_out.get(), d_words.get(),
                                                                 message_count, d_table.get());
    wait_for_kernels();

    for (int message : sample_indices(message_count)) {
        unsigned crc = ~0u;
        for (int w = 0; w < WORDS_PER_MESSAGE; w++)
            crc = shift_crc(crc ^ words[w * message_count + message], 32);
        expect_equal("crc", message, d_out.download_element(message), ~crc);
    }
}
