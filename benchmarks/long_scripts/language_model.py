"""A small masked language model without biases trains, then raises AttributeError at its first validation."""

import math
from dataclasses import dataclass

import torch
import torch.nn as nn
import torch.nn.functional as F

MASK = 0
IGNORE = -100


@dataclass
class Config:
    vocab_size: int = 24
    block_size: int = 12
    n_layer: int = 2
    n_head: int = 2
    n_embd: int = 16
    dropout: float = 0.1
    mask_rate: float = 0.25
    bias: bool = False
    batch_size: int = 8
    max_steps: int = 6
    warmup_steps: int = 2
    eval_every: int = 3
    learning_rate: float = 3e-3
    seed: int = 1337


def make_corpus(vocab_size, length):
    # A Markov chain in which each token has three likely successors.
    successors = torch.randint(MASK + 1, vocab_size, (vocab_size, 3)).tolist()
    tokens = [MASK + 1]
    for choice in torch.randint(3, (length - 1,)).tolist():
        tokens.append(successors[tokens[-1]][choice])
    return torch.tensor(tokens)


def get_batch(data, config):
    starts = torch.randint(len(data) - config.block_size, (config.batch_size,))
    windows = torch.stack([data[i : i + config.block_size] for i in starts])
    hidden = torch.rand(windows.shape) < config.mask_rate
    return windows.masked_fill(hidden, MASK), windows.masked_fill(~hidden, IGNORE)


class FeedForward(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.up = nn.Linear(config.n_embd, 4 * config.n_embd, bias=config.bias)
        self.down = nn.Linear(4 * config.n_embd, config.n_embd, bias=config.bias)
        self.drop = nn.Dropout(config.dropout)

    def forward(self, x):
        return self.drop(self.down(F.gelu(self.up(x))))


class Block(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.ln_1 = nn.LayerNorm(config.n_embd)
        self.attn = nn.MultiheadAttention(config.n_embd, config.n_head, bias=config.bias, batch_first=True)
        self.ln_2 = nn.LayerNorm(config.n_embd)
        self.mlp = FeedForward(config)

    def forward(self, x):
        h = self.ln_1(x)
        x = x + self.attn(h, h, h, need_weights=False)[0]
        return x + self.mlp(self.ln_2(x))


class LanguageModel(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.wte = nn.Embedding(config.vocab_size, config.n_embd)
        self.wpe = nn.Embedding(config.block_size, config.n_embd)
        self.blocks = nn.Sequential(*[Block(config) for _ in range(config.n_layer)])
        self.ln_f = nn.LayerNorm(config.n_embd)
        self.head = nn.Linear(config.n_embd, config.vocab_size, bias=False)
        self.head.weight = self.wte.weight
        for table in (self.wte, self.wpe):
            nn.init.normal_(table.weight, std=0.02)

    def forward(self, tokens, targets=None):
        x = self.wte(tokens) + self.wpe(torch.arange(tokens.size(1)))
        logits = self.head(self.ln_f(self.blocks(x)))
        if targets is None:
            return logits
        return F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORE)


def learning_rate(step, config):
    if step <= config.warmup_steps:
        return config.learning_rate * step / config.warmup_steps
    progress = (step - config.warmup_steps) / (config.max_steps - config.warmup_steps)
    return config.learning_rate * (0.55 + 0.45 * math.cos(math.pi * progress))


@torch.no_grad()
def perplexity(model, data, config, batches=2):
    model.eval()
    losses = [model(*get_batch(data, config)).item() for _ in range(batches)]
    model.train()
    return math.exp(sum(losses) / len(losses))


@torch.no_grad()
def fill_in(model, tokens, positions, temperature=0.8):
    model.eval()
    tokens = tokens.index_fill(0, torch.tensor(positions), MASK)
    for position in positions:
        logits = model(tokens[None])[0, position] / temperature
        tokens[position] = torch.multinomial(logits.softmax(-1), 1).item()
    return "".join(chr(ord("a") + token) for token in tokens.tolist())


def main():
    config = Config()
    torch.manual_seed(config.seed)
    torch.set_num_threads(1)
    corpus = make_corpus(config.vocab_size, 1200)
    train_data, val_data = corpus[:1000], corpus[1000:]
    model = LanguageModel(config)
    print(f"{sum(p.numel() for p in model.parameters())} parameters")
    optimizer = torch.optim.AdamW(model.parameters(), betas=(0.9, 0.95), weight_decay=0.1)

    for step in range(1, config.max_steps + 1):
        for group in optimizer.param_groups:
            group["lr"] = learning_rate(step, config)
        loss = model(*get_batch(train_data, config))
        optimizer.zero_grad(set_to_none=True)
        loss.backward()
        norm = nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        print(f"step {step}: loss {loss.item():.3f}, gradient norm {norm:.2f}")
        if step % config.eval_every == 0:
            print(f"step {step}: validation perplexity {perplexity(model, val_data, config):.2f}")

    print("sample:", fill_in(model, val_data[: config.block_size], [3, 4, 9]))


if __name__ == "__main__":
    main()
