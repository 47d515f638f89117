# A sketch with the keys and number forms of 0.1.0.
copy_to_device: 1.125 KiB
array: data
---
kernel: scale
blocks: [4, 2]
threads: 64.0
registers: 16
shared_bytes: 1.500 kB
launches: 2
body:
  - {load: 4, array: data}
  - repeat: 1e3
    body: [{fp32: 2, chains: 2}]
  - barrier
---
host: 1.250 ms
---
copy_to_host: 1024
