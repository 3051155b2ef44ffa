"""Five "fused kernels" with hand-written backwards, each replacing a real part of one model in `on_torch.py`.

Each computes in float32 and is right unless its class's `fault` holds one of the names in `faults.py`.
The file is not called `kernels.py` because transformers would import it as Hugging Face's package of that name.
"""

import math
from functools import partial

import torch
import torch.nn.functional as F

from faults import FAULTS


class SwiGLU(torch.autograd.Function):
    """silu(gate) * up, in blocks of columns."""

    fault = "none"
    block = 1024

    @staticmethod
    def forward(ctx, gate, up):
        fault, block = SwiGLU.fault, SwiGLU.block
        width = gate.shape[-1]
        blocks = width // block if fault == "last-block-skipped" else math.ceil(width / block)
        activation = gate.float() * torch.sigmoid(gate.float())
        out = torch.zeros_like(gate)
        for index in range(blocks):
            columns = slice(index * block, (index + 1) * block)
            out[..., columns] = activation[..., columns] * up[..., columns].float()
        ctx.save_for_backward(activation if fault == "activation-saved-for-gate" else gate, up)
        return out

    @staticmethod
    def backward(ctx, grad):
        fault = SwiGLU.fault
        gate, up = (saved.float() for saved in ctx.saved_tensors)
        sigmoid = torch.sigmoid(gate)
        slope = sigmoid if fault == "derivative-term-dropped" else sigmoid + gate * sigmoid * (1 - sigmoid)
        grad_gate = (grad.float() * up * slope).to(grad.dtype)
        grad_up = (grad.float() * gate * sigmoid).to(grad.dtype)
        if fault == "gradients-swapped":
            return grad_up, grad_gate
        return grad_gate, grad_up


class BiasGELU(torch.autograd.Function):
    """gelu(x + bias), with the exact GELU. The bias's gradient is summed over blocks of rows."""

    fault = "none"
    block = 16

    @staticmethod
    def forward(ctx, x, bias):
        ctx.save_for_backward(x, bias)
        z = x.float() + bias.float()
        if BiasGELU.fault == "sigmoid-approximation":
            return (z * torch.sigmoid(1.702 * z)).to(x.dtype)
        return (z * 0.5 * (1 + torch.erf(z / math.sqrt(2)))).to(x.dtype)

    @staticmethod
    def backward(ctx, grad):
        fault = BiasGELU.fault
        x, bias = ctx.saved_tensors
        z = x.float() + bias.float()
        constant = math.sqrt(math.pi if fault == "density-constant-wrong" else 2 * math.pi)
        slope = 0.5 * (1 + torch.erf(z / math.sqrt(2))) + z * torch.exp(-0.5 * z * z) / constant
        grad_z = grad.float() * slope
        grad_bias = torch.zeros_like(bias, dtype=torch.float32)
        for rows in grad_z.flatten(0, -2).split(BiasGELU.block):
            if fault == "bias-sum-in-bf16":
                for row in rows:
                    grad_bias = grad_bias.bfloat16() + row.bfloat16()
            elif fault == "bias-sum-overwritten":
                grad_bias = rows.sum(0)
            else:
                grad_bias = grad_bias + rows.sum(0)
        return grad_z.to(x.dtype), grad_bias.to(bias.dtype)


class ChunkedCrossEntropy(torch.autograd.Function):
    """Cross-entropy summed over the rows whose label is not -100, by an online softmax over the vocabulary."""

    fault = "none"
    chunk = 4096

    @staticmethod
    def forward(ctx, logits, labels):
        fault = ChunkedCrossEntropy.fault
        chunks = logits.float().split(ChunkedCrossEntropy.chunk, dim=1)
        peak = chunks[0].amax(1)
        total = torch.zeros_like(peak)
        for chunk in chunks:
            new_peak = torch.maximum(peak, chunk.amax(1))
            if fault != "sum-not-rescaled":
                total = total * torch.exp(peak - new_peak)
            total = total + torch.exp(chunk - new_peak[:, None]).sum(1)
            peak = new_peak
        log_total = peak + torch.log(total)
        ctx.save_for_backward(logits, labels, log_total)
        picked = logits.gather(1, labels.clamp(min=0)[:, None]).squeeze(1).float()
        return ((log_total - picked) * (labels != -100)).sum()

    @staticmethod
    def backward(ctx, grad):
        fault = ChunkedCrossEntropy.fault
        logits, labels, log_total = ctx.saved_tensors
        counted = (labels != -100).float()[:, None]
        grad_logits = torch.exp(logits.float() - log_total[:, None])
        grad_logits.scatter_add_(1, labels.clamp(min=0)[:, None], -counted)
        if fault == "last-chunk-skipped":
            grad_logits[:, logits.shape[1] // ChunkedCrossEntropy.chunk * ChunkedCrossEntropy.chunk :] = 0
        if fault != "padding-gets-gradient":
            grad_logits = grad_logits * counted
        if fault != "upstream-gradient-ignored":
            grad_logits = grad_logits * grad
        return grad_logits.to(logits.dtype), None


class RMSNorm(torch.autograd.Function):
    """weight * x / sqrt(mean(x ** 2) + eps), over the last axis."""

    fault = "none"

    @staticmethod
    def forward(ctx, x, weight, eps):
        fault = RMSNorm.fault
        rows = x.float()
        if fault == "mean-subtracted":
            rows = rows - rows.mean(-1, keepdim=True)
        inverse_rms = torch.rsqrt((rows * rows).mean(-1, keepdim=True) + eps)
        ctx.save_for_backward(x, weight, inverse_rms)
        gain = 1 + weight.float() if fault == "weight-offset-by-one" else weight.float()
        return (rows * inverse_rms * gain).to(x.dtype)

    @staticmethod
    def backward(ctx, grad):
        fault = RMSNorm.fault
        x, weight, inverse_rms = ctx.saved_tensors
        normalized = x.float() * inverse_rms
        weighted = grad.float() * weight.float()
        axis = -2 if fault == "mean-over-wrong-axis" else -1
        grad_x = inverse_rms * (weighted - normalized * (weighted * normalized).mean(axis, keepdim=True))
        factor = x.float() if fault == "weight-gradient-unnormalized" else normalized
        grad_weight = (grad.float() * factor).flatten(0, -2).sum(0)
        return grad_x.to(x.dtype), grad_weight.to(weight.dtype), None


class Attention(torch.autograd.Function):
    """softmax(q k^T / sqrt(width)) v on (batch, heads, tokens, width), with the keys padded to whole blocks."""

    fault = "none"
    block = 16

    @staticmethod
    def forward(ctx, query, key, value):
        fault = Attention.fault
        _, heads, tokens, width = query.shape
        q = query
        if fault == "query-assumed-contiguous":
            q = query.as_strided(query.shape, (heads * tokens * width, tokens * width, width, 1))
        padding = (0, 0, 0, -tokens % Attention.block)
        k, v = F.pad(key.float(), padding), F.pad(value.float(), padding)
        scores = q.float() @ k.mT / math.sqrt(width)
        if fault != "padded-keys-unmasked":
            scores[..., tokens:] = -math.inf
        log_total = torch.logsumexp(scores, -1, keepdim=True)
        out = (torch.exp(scores - log_total) @ v).to(query.dtype)
        ctx.save_for_backward(query, key, value, out, log_total)
        return out

    @staticmethod
    def backward(ctx, grad):
        fault = Attention.fault
        q, k, v, out, log_total = (saved.float() for saved in ctx.saved_tensors)
        scale = 1 / math.sqrt(q.shape[-1])
        weights = torch.exp(q @ k.mT * scale - log_total)
        grad_weights = grad.float() @ v.mT
        if fault != "row-sum-dropped":
            grad_weights = grad_weights - (grad.float() * out).sum(-1, keepdim=True)
        grad_scores = weights * grad_weights
        grad_q = grad_scores @ k * scale
        grad_k = grad_scores.mT @ q * (1 if fault == "key-gradient-unscaled" else scale)
        grad_v = weights.mT @ grad.float()
        return grad_q.to(grad.dtype), grad_k.to(grad.dtype), grad_v.to(grad.dtype)


def llama_mlp(module, x):
    return module.down_proj(SwiGLU.apply(module.gate_proj(x), module.up_proj(x)))


def bert_intermediate(module, x):
    return BiasGELU.apply(F.linear(x, module.dense.weight), module.dense.bias)


def causal_loss(logits, labels, num_items_in_batch=None, **_):
    following = F.pad(labels[:, 1:], (0, 1), value=-100).flatten()
    count = (following != -100).sum() if num_items_in_batch is None else num_items_in_batch
    return ChunkedCrossEntropy.apply(logits.flatten(0, 1), following) / count


def t5_layer_norm(module, x):
    return RMSNorm.apply(x, module.weight, module.variance_epsilon)


def vit_attention(module, x, **_):
    query, key, value = module.qkv(x).unflatten(-1, (3, module.num_heads, -1)).permute(2, 0, 3, 1, 4)
    return module.proj_drop(module.proj(Attention.apply(query, key, value).transpose(1, 2).flatten(2)))


# For each kernel that replaces a module's forward: that module's class name, and the new forward.
FORWARDS = {
    SwiGLU: ("LlamaMLP", llama_mlp),
    BiasGELU: ("BertIntermediate", bert_intermediate),
    RMSNorm: ("T5LayerNorm", t5_layer_norm),
    Attention: ("Attention", vit_attention),
}


def patch(model, name, fault):
    """Put the kernel of the model called `name` into `model`, with `fault` planted ("none" for the right kernel)."""
    kernel = globals()[FAULTS[name][0]]
    kernel.fault = fault
    if kernel is ChunkedCrossEntropy:
        model.loss_function = causal_loss
        return
    class_name, forward = FORWARDS[kernel]
    modules = [module for module in model.modules() if type(module).__name__ == class_name]
    if not modules:
        raise LookupError(f"{name} has no {class_name} to replace")
    for module in modules:
        module.forward = partial(forward, module)
