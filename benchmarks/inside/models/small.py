"""`python small.py NAME [--steps N] [--case FILE]`: train a library's model at a small size, with dropout.

The name `list` prints the models of the framework that is installed. Those of torch need transformers and timm.
With `--case`, that case's trigger runs in the middle of the model, in the second step.
"""

import argparse
import contextlib
import importlib.util
import runpy

import numpy as np

WORDS, CLASSES, BATCH = 300, 10, 4
TEXT = {"vocab_size": WORDS, "hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}


def text_model(name):
    import torch
    import transformers

    kinds = {
        "bert": ("BertForMaskedLM", "BertConfig", {**TEXT, "intermediate_size": 128}),
        "gpt2": ("GPT2LMHeadModel", "GPT2Config", {"vocab_size": WORDS, "n_embd": 64, "n_layer": 2, "n_head": 4}),
        "llama": ("LlamaForCausalLM", "LlamaConfig", {**TEXT, "intermediate_size": 128, "attention_dropout": 0.1}),
        "t5": (
            "T5ForConditionalGeneration",
            "T5Config",
            {"vocab_size": WORDS, "d_model": 64, "d_ff": 128, "num_layers": 2, "decoder_start_token_id": 0},
        ),
    }
    kind, settings, options = kinds[name]
    model = getattr(transformers, kind)(getattr(transformers, settings)(**options))

    def loss():
        tokens = torch.randint(3, WORDS, (BATCH, 24))
        mask = torch.arange(24) < torch.randint(12, 25, (BATCH, 1))
        return model(input_ids=tokens, attention_mask=mask.long(), labels=tokens.masked_fill(~mask, -100)).loss

    return model, loss, torch.optim.AdamW(model.parameters(), 1e-3)


def image_model(name):
    import timm
    import torch

    options = {"img_size": 32, "depth": 3, "attn_drop_rate": 0.1} if name.startswith("vit") else {}
    model = timm.create_model(name, num_classes=CLASSES, drop_rate=0.2, drop_path_rate=0.1, **options)

    def loss():
        logits = model(torch.randn(BATCH, 3, *[options.get("img_size", 64)] * 2))
        return torch.nn.functional.cross_entropy(logits, torch.randint(CLASSES, (BATCH,)), label_smoothing=0.1)

    return model, loss, torch.optim.SGD(model.parameters(), 1e-2, momentum=0.9, weight_decay=1e-4)


def torch_transformer(name):
    import torch

    model = torch.nn.Transformer(32, 4, 2, 1, 64, batch_first=True)
    source = np.random.RandomState(0)

    def loss():
        given, wanted = (torch.tensor(source.randn(BATCH, 10, 32), dtype=torch.float32) for _ in range(2))
        return torch.nn.functional.mse_loss(model(given, wanted), wanted)

    return model, loss, torch.optim.Adam(model.parameters(), 1e-3)


def paddle_model(name):
    import paddle

    model = getattr(paddle.vision.models, name)(num_classes=CLASSES)

    def loss():
        logits = model(paddle.randn([BATCH, 3, 64, 64]))
        return paddle.nn.functional.cross_entropy(logits, paddle.randint(0, CLASSES, [BATCH]))

    return model, loss, paddle.optimizer.Momentum(1e-3, parameters=model.parameters())


ON_TORCH = {
    **dict.fromkeys(["bert", "gpt2", "llama", "t5"], text_model),
    **dict.fromkeys(["mobilenetv3_small_050", "convnext_atto", "vit_tiny_patch16_224"], image_model),
    "transformer": torch_transformer,
}
ON_PADDLE = dict.fromkeys(["squeezenet1_1", "mobilenet_v3_small"], paddle_model)


def plant(model, case):
    """Have a case's trigger run after the middle layer of a model, the second time that it is called."""
    trigger, calls = runpy.run_path(case)["trigger"], []

    def hook(layer, operands, result):
        calls.append(layer)
        with contextlib.suppress(AssertionError):
            if len(calls) == 2:
                trigger("cpu")

    is_paddles = hasattr(model, "sublayers")
    layers = [each for each in (model.sublayers() if is_paddles else model.modules()) if not list(each.children())]
    layers = [each for each in layers if "Norm" in type(each).__name__ or "Conv" in type(each).__name__]
    middle = layers[len(layers) // 2]
    (middle.register_forward_post_hook if is_paddles else middle.register_forward_hook)(hook)


def main():
    models = ON_PADDLE if importlib.util.find_spec("paddle") else ON_TORCH
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[*models, "list"])
    parser.add_argument("--steps", type=int, default=50)
    parser.add_argument("--case")
    options = parser.parse_args()
    if options.name == "list":
        print("\n".join(models))
        return
    model, next_loss, optimizer = models[options.name](options.name)
    if options.case:
        plant(model, options.case)
    model.train()
    for _ in range(options.steps):
        loss = next_loss()
        loss.backward()
        optimizer.step()
        (optimizer.clear_grad if hasattr(optimizer, "clear_grad") else optimizer.zero_grad)()
    model.eval()
    print("loss", float(next_loss().detach()))


if __name__ == "__main__":
    main()
