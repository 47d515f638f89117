# The shape of a tiled GEMM of two 16,384 x 16,384 matrices.
kernel: large-tiled
blocks: [1024, 1024]
threads: [16, 16]
registers: 32
shared_bytes: 2 KiB
body:
  - repeat: 1024
    body:
      - load: 4
        footprint: 16 MiB
      - shared_store: 4
      - barrier
      - repeat: 16
        body:
          - shared_load: 4
          - fp32: 1
      - barrier
  - store: 4
