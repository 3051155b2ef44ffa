"""The faults that `fused_kernels.py` can plant: for each model, its kernel's class and the names `--fault` takes."""

FAULTS = {
    "smollm2-lora": (
        "SwiGLU",
        ["last-block-skipped", "derivative-term-dropped", "activation-saved-for-gate", "gradients-swapped"],
    ),
    "minilm-bf16": (
        "BiasGELU",
        ["sigmoid-approximation", "density-constant-wrong", "bias-sum-in-bf16", "bias-sum-overwritten"],
    ),
    "distilgpt2-trainer": (
        "ChunkedCrossEntropy",
        ["sum-not-rescaled", "last-chunk-skipped", "padding-gets-gradient", "upstream-gradient-ignored"],
    ),
    "t5-checkpointing": (
        "RMSNorm",
        ["mean-subtracted", "weight-offset-by-one", "mean-over-wrong-axis", "weight-gradient-unnormalized"],
    ),
    "vit-tiny": (
        "Attention",
        ["query-assumed-contiguous", "padded-keys-unmasked", "row-sum-dropped", "key-gradient-unscaled"],
    ),
}
