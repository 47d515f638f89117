/* Proof of work: finds the nonces for which the SHA-1 digest of a message starts with 14 zero bits.
 */
#include "workload.cuh"

constexpr unsigned TARGET = 1 << 18;
constexpr int MAX_MATCH_COUNT = 1 << 16;

/* One padded 512-bit block. */
struct Message {
    unsigned words[16];
};

__host__ __device__ unsigned rotate_left(unsigned x, int bit_count)
{
    return x << bit_count | x >> (32 - bit_count);
}

/* Returns the first word of the digest, with `nonce` XORed into the first word of the message. */
__host__ __device__ unsigned hash_message(Message message, unsigned nonce)
{
    unsigned *w = message.words;
    unsigned a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
    w[0] ^= nonce;
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
    for (int t = 0; t < 80; t++) {
        if (t >= 16)
            w[t % 16] =
                rotate_left(w[(t - 3) % 16] ^ w[(t - 8) % 16] ^ w[(t - 14) % 16] ^ w[t % 16], 1);
        unsigned f = t < 20   ? ((b & c) | (~b & d)) + 0x5a827999
                     : t < 40 ? (b ^ c ^ d) + 0x6ed9eba1
                     : t < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
                              : (b ^ c ^ d) + 0xca62c1d6;
        unsigned sum = rotate_left(a, 5) + f + e + w[t % 16];
        e = d, d = c, c = rotate_left(b, 30), b = a, a = sum;
    }
    return a + 0x67452301;
}

__global__ void search_nonces(int *matches, int *match_count, Message message, int n)
{
    for (int nonce = blockIdx.x * blockDim.x + threadIdx.x; nonce < n;
         nonce += gridDim.x * blockDim.x)
        if (hash_message(message, nonce) < TARGET)
            matches[atomicAdd(match_count, 1) % MAX_MATCH_COUNT] = nonce;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "nonces", 12000000, 1, 500000000 });
    Message message = { { 0x61626380 } }; /* "abc", whose digest FIPS 180 lists */
    message.words[15] = 24;
    expect_equal("digest", 0, hash_message(message, 0), 0xa9993e36);
    DeviceArray<int> d_matches(MAX_MATCH_COUNT), d_match_count(1);

    d_match_count.fill_with_zeros();
    search_nonces<<<1024, 256>>>(d_matches.get(), d_match_count.get(), message, n);
    wait_for_kernels();

    /* The match count has a Poisson distribution. */
    int match_count = d_match_count.download_element(0);
    double mean = n * (TARGET / 0x1p32);
    expect_near("match count", 0, match_count, mean, 5 * sqrt(mean) + 1);
    for (int nonce : d_matches.download(0, match_count))
        expect_equal("is below the target", nonce, hash_message(message, nonce) < TARGET, true);
}
