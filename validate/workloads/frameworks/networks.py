"""Whole layers and training steps."""

import torch
from torch import nn
from torch.cuda import nvtx
from torch.nn import functional

from steps import BF16, Step, capture_as_graph, create_random_tensor

HEAD_WIDTH = 128


class DecoderLayer(nn.Module):
    """A decoder layer: attention and a gated feed-forward part, each after a normalisation."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.RMSNorm(width, device="cuda", dtype=BF16) for _ in range(2))
        self.qkv, self.mix, self.up, self.down = (
            nn.Linear(*shape, bias=False, device="cuda", dtype=BF16)
            for shape in [(width, 3 * width), (width, width), (width, 2 * hidden), (hidden, width)]
        )

    def forward(self, x: torch.Tensor, cache: torch.Tensor | None = None) -> torch.Tensor:
        with nvtx.range("attention"):
            heads = self.qkv(self.norms[0](x)).unflatten(-1, (3, -1, HEAD_WIDTH))
            q, k, v = heads.permute(2, 0, 3, 1, 4)
            if cache is not None:
                cache[0, :, :, -1:], cache[1, :, :, -1:] = k, v
                k, v = cache
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=cache is None)
            x = x + self.mix(mixed.transpose(1, 2).flatten(2))
        with nvtx.range("feed-forward"):
            gates, values = self.up(self.norms[1](x)).chunk(2, -1)
            return x + self.down(functional.silu(gates) * values)


def set_up_prefill() -> Step:
    layer = DecoderLayer(2048, 5632).requires_grad_(False)
    tokens = create_random_tensor(2, 2048, 2048, dtype=BF16)
    return lambda: [layer(tokens)]


def set_up_decoder(width: int, hidden: int, batch: int, context: int, depth: int) -> Step:
    layers = [DecoderLayer(width, hidden).requires_grad_(False) for _ in range(depth)]
    caches = create_random_tensor(
        depth, 2, batch, width // HEAD_WIDTH, context, HEAD_WIDTH, dtype=BF16
    )
    tokens = create_random_tensor(batch, 1, width, dtype=BF16)

    def run_step() -> list[torch.Tensor]:
        x = tokens
        for layer, cache in zip(layers, caches, strict=True):
            x = layer(x, cache)
        return [x]

    return run_step


def set_up_decode() -> Step:
    return set_up_decoder(4096, 11008, batch=16, context=1024, depth=2)


def set_up_decode_graph() -> Step:
    return capture_as_graph(
        set_up_decoder(2048, 5632, batch=8, context=512, depth=4), torch.cuda.Stream()
    )


def create_training_step(
    model: nn.Module, optimiser: torch.optim.Optimizer, data: torch.Tensor, labels: torch.Tensor
) -> Step:
    def run_step() -> list[torch.Tensor]:
        optimiser.zero_grad()
        with nvtx.range("forward"):
            loss = functional.cross_entropy(model(data), labels)
        with nvtx.range("backward"):
            loss.backward()
        with nvtx.range("update"):
            optimiser.step()
        return [loss.detach()]

    return run_step


def set_up_resnet_training() -> Step:
    from torchvision.models import resnet18  # slow to import, and only needed here

    model = resnet18().cuda()
    optimiser = torch.optim.SGD(model.parameters(), lr=0.001, momentum=0.9)
    return create_training_step(
        model, optimiser, create_random_tensor(32, 3, 224, 224), torch.arange(32, device="cuda")
    )


def set_up_layer_training() -> Step:
    model = nn.Sequential(DecoderLayer(1024, 4096), nn.Flatten(0, 1))
    optimiser = torch.optim.AdamW(model.parameters(), fused=True, capturable=True)
    labels = torch.randint(1024, (4096,), device="cuda")
    return create_training_step(
        model, optimiser, create_random_tensor(4, 1024, 1024, dtype=BF16), labels
    )


def set_up_compiled_layer() -> Step:
    """A gated feed-forward layer. With fullgraph, falling back to eager kernels is an error."""
    tokens = create_random_tensor(8192, 1024, dtype=BF16)
    up, down = (
        create_random_tensor(1024, 8192, dtype=BF16) / 32,
        create_random_tensor(4096, 1024, dtype=BF16) / 64,
    )

    def apply_layer(x: torch.Tensor) -> torch.Tensor:
        gates, values = (functional.layer_norm(x, (1024,)) @ up).chunk(2, -1)
        return torch.softmax(x + (functional.silu(gates) * values) @ down, -1)

    compiled = torch.compile(apply_layer, fullgraph=True)
    return lambda: [compiled(tokens)]


def set_up_side_streams() -> Step:
    """A GEMM chain on the default stream, beside elementwise work on a non-blocking one."""
    side_stream = torch.cuda.Stream()
    weights, activations = create_random_tensor(2048, 2048) / 45, create_random_tensor(1024, 2048)
    samples = create_random_tensor(32 << 20)

    def run_step() -> list[torch.Tensor]:
        side_stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side_stream):
            statistics = samples.sin().square().mean()
        x = activations
        for _ in range(3):
            x = torch.tanh(x @ weights)
        torch.cuda.current_stream().wait_stream(side_stream)
        return [x * statistics]

    return run_step


def set_up_token_generation() -> Step:
    """A Llama of 1.1 billion random parameters, whose host code is slower than its kernels."""
    from transformers import LlamaConfig, LlamaForCausalLM  # slow to import

    config = LlamaConfig(
        hidden_size=2048, intermediate_size=5632, num_hidden_layers=22, num_key_value_heads=4
    )
    with torch.device("cuda"):
        model = LlamaForCausalLM(config).to(BF16).eval()
    prompt = torch.randint(config.vocab_size, (1, 32), device="cuda")
    return lambda: [model.generate(prompt, min_new_tokens=4, max_new_tokens=4, do_sample=False)]
