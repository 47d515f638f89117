{blocks: [1,024], threads: 32, shared_bytes: 8.000, body: [{repeat: 10.000, body: [fp32: 1]}]}
