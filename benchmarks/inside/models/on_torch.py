"""Thirteen real PyTorch models, each trained for a few steps on seeded random batches and then evaluated once.

    python on_torch.py NAME [--fault FAULT] [--steps N]

Every loss is printed as `loss <float.hex()>`, the same on every run. `--fault none` patches in the model's right
kernel from `fused_kernels.py`, and a name from `faults.py` a wrong one. Needs transformers, peft, accelerate, timm,
torchvision and lightning; a model imports only the libraries it uses. Pretrained weights come from Hugging Face.
"""

import argparse
import tempfile

import fused_kernels
import torch
import torch.nn.functional as F

from faults import FAULTS

CLASSES = 10


def report(loss):
    print("loss", loss.item().hex(), flush=True)


def tokens(vocabulary, pad, length=32):
    """Two rows of random tokens, the second padded for its last quarter."""
    mask = torch.ones(2, length, dtype=torch.long)
    mask[1, length * 3 // 4 :] = 0
    return {"input_ids": torch.randint(3, vocabulary, mask.shape).masked_fill(mask == 0, pad), "attention_mask": mask}


def labels_of(batch):
    return batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)


def images():
    return torch.randn(2, 3, 64, 64)


def classes():
    return torch.randint(CLASSES, (2,))


def adamw(model):
    return torch.optim.AdamW([parameter for parameter in model.parameters() if parameter.requires_grad], lr=1e-4)


def sgd(model):
    return torch.optim.SGD(model.parameters(), lr=1e-3, momentum=0.9, weight_decay=1e-4)


def train(model, optimizer, next_loss, options):
    """The plain loop. `next_loss` draws a batch and returns the model's loss on it."""
    if options.fault:
        fused_kernels.patch(model, options.name, options.fault)
    model.train()
    for _ in range(options.steps):
        loss = next_loss()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        report(loss)
    model.eval()
    with torch.no_grad():
        report(next_loss())


def train_on_images(model, optimizer, options):
    train(model, optimizer, lambda: F.cross_entropy(model(images()), classes()), options)


def distilgpt2_trainer(options):
    from transformers import AutoModelForCausalLM, PrinterCallback, Trainer, TrainingArguments

    class ReportingTrainer(Trainer):
        def compute_loss(self, model, inputs, return_outputs=False, **kwargs):
            result = super().compute_loss(model, inputs, return_outputs=return_outputs, **kwargs)
            report(result[0] if return_outputs else result)
            return result

    def examples(batches):
        rows = []
        for _ in range(batches):
            batch = tokens(model.config.vocab_size, model.config.eos_token_id)
            batch["labels"] = labels_of(batch)
            rows += [{key: value[row] for key, value in batch.items()} for row in range(2)]
        return rows

    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2")
    if options.fault:
        fused_kernels.patch(model, options.name, options.fault)
    with tempfile.TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            output_dir=folder,
            max_steps=options.steps,
            per_device_train_batch_size=2,
            per_device_eval_batch_size=2,
            prediction_loss_only=True,
            report_to="none",
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
            use_cpu=True,
            seed=0,
        )
        trainer = ReportingTrainer(model, arguments, train_dataset=examples(options.steps), eval_dataset=examples(1))
        trainer.remove_callback(PrinterCallback)
        trainer.train()
        trainer.evaluate()


def distilbert_lora(options):
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForSequenceClassification

    base = AutoModelForSequenceClassification.from_pretrained("distilbert/distilbert-base-uncased", num_labels=CLASSES)
    model = get_peft_model(base, LoraConfig(task_type="SEQ_CLS", target_modules=["q_lin", "v_lin"], lora_dropout=0.1))
    train(model, adamw(model), lambda: model(**tokens(base.config.vocab_size, 0), labels=classes()).loss, options)


def smollm2_lora(options):
    from peft import LoraConfig, get_peft_model
    from transformers import AutoModelForCausalLM

    def next_loss():
        batch = tokens(base.config.vocab_size, base.config.pad_token_id)
        return model(**batch, labels=labels_of(batch), use_cache=False).loss

    base = AutoModelForCausalLM.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct", dtype=torch.float32)
    lora = LoraConfig(task_type="CAUSAL_LM", target_modules=["q_proj", "v_proj"], lora_dropout=0.1)
    model = get_peft_model(base, lora)
    train(model, adamw(model), next_loss, options)


def minilm_bf16(options):
    from transformers import AutoModelForSequenceClassification

    def next_loss():
        with torch.autocast("cpu", dtype=torch.bfloat16):
            return model(**tokens(model.config.vocab_size, 0, length=64), labels=classes()).loss

    name = "sentence-transformers/all-MiniLM-L6-v2"
    model = AutoModelForSequenceClassification.from_pretrained(name, num_labels=CLASSES)
    train(model, adamw(model), next_loss, options)


def t5_checkpointing(options):
    from transformers import AutoModelForSeq2SeqLM

    def next_loss():
        source, target = tokens(model.config.vocab_size, 0), tokens(model.config.vocab_size, 0, length=16)
        return model(**source, labels=labels_of(target), use_cache=False).loss

    model = AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
    model.gradient_checkpointing_enable()
    train(model, adamw(model), next_loss, options)


def wav2vec2_ctc(options):
    from transformers import Wav2Vec2Config, Wav2Vec2ForCTC, set_seed

    def next_loss():
        mask = torch.ones(2, 16000, dtype=torch.long)
        mask[1, 12000:] = 0
        labels = labels_of(tokens(config.vocab_size, 0, length=8))
        return model(torch.randn(mask.shape) * mask, attention_mask=mask, labels=labels).loss

    set_seed(0)  # SpecAugment draws its masks from NumPy
    config = Wav2Vec2Config(
        hidden_size=128, num_hidden_layers=2, num_attention_heads=4, intermediate_size=256, conv_dim=(64,) * 7
    )
    model = Wav2Vec2ForCTC(config)
    train(model, adamw(model), next_loss, options)


def resnet18(options):
    import timm

    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=CLASSES, drop_rate=0.1)
    train_on_images(model, sgd(model), options)


def vit_tiny(options):
    import timm

    model = timm.create_model(
        "vit_tiny_patch16_224", img_size=64, num_classes=CLASSES, proj_drop_rate=0.1, drop_path_rate=0.1
    )
    train_on_images(model, adamw(model), options)


def convnext_atto(options):
    import timm

    model = timm.create_model("convnext_atto", num_classes=CLASSES, drop_rate=0.1, drop_path_rate=0.1)
    train_on_images(model, adamw(model), options)


def mobilenet_channels_last(options):
    from torchvision.models import mobilenet_v3_small

    def next_loss():
        return F.cross_entropy(model(images().to(memory_format=torch.channels_last)), classes(), label_smoothing=0.1)

    model = mobilenet_v3_small(num_classes=CLASSES).to(memory_format=torch.channels_last)
    train(model, torch.optim.RMSprop(model.parameters(), lr=1e-4, momentum=0.9), next_loss, options)


def swin_t(options):
    from torchvision import models

    model = models.swin_t(num_classes=CLASSES, dropout=0.1)
    train_on_images(model, adamw(model), options)


def deeplabv3(options):
    from torchvision.models.segmentation import deeplabv3_mobilenet_v3_large

    def next_loss():
        labels = torch.randint(CLASSES, (2, 64, 64))
        labels[:, :4] = 255
        outputs = model(images())
        main, auxiliary = (F.cross_entropy(outputs[head], labels, ignore_index=255) for head in ("out", "aux"))
        return main + 0.5 * auxiliary

    model = deeplabv3_mobilenet_v3_large(weights_backbone=None, num_classes=CLASSES, aux_loss=True)
    train(model, sgd(model), next_loss, options)


def lightning_lstm(options):
    import lightning
    from torchmetrics.classification import MulticlassAccuracy

    class Tagger(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.embedding = torch.nn.Embedding(1000, 64, padding_idx=0)
            self.lstm = torch.nn.LSTM(64, 128, num_layers=2, dropout=0.1, bidirectional=True, batch_first=True)
            self.head = torch.nn.Linear(256, CLASSES)
            self.train_accuracy = MulticlassAccuracy(CLASSES, ignore_index=-100)
            self.validation_accuracy = MulticlassAccuracy(CLASSES, ignore_index=-100)

        def step(self, batch, accuracy):
            words, tags = batch
            logits = self.head(self.lstm(self.embedding(words))[0]).transpose(1, 2)
            accuracy(logits, tags)
            self.log("accuracy", accuracy)
            loss = F.cross_entropy(logits, tags)
            report(loss)
            return loss

        def training_step(self, batch):
            return self.step(batch, self.train_accuracy)

        def validation_step(self, batch):
            return self.step(batch, self.validation_accuracy)

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), lr=1e-3)

    def loader(batches):
        words = torch.cat([tokens(1000, 0)["input_ids"] for _ in range(batches)])
        tags = torch.randint(CLASSES, words.shape).masked_fill(words == 0, -100)
        return torch.utils.data.DataLoader(torch.utils.data.TensorDataset(words, tags), batch_size=2)

    trainer = lightning.Trainer(
        accelerator="cpu",
        max_epochs=1,
        gradient_clip_val=1.0,
        num_sanity_val_steps=0,
        inference_mode=False,  # so it validates under no_grad
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(Tagger(), loader(options.steps), loader(1))


MODELS = {
    "distilgpt2-trainer": distilgpt2_trainer,
    "distilbert-lora": distilbert_lora,
    "smollm2-lora": smollm2_lora,
    "minilm-bf16": minilm_bf16,
    "t5-checkpointing": t5_checkpointing,
    "wav2vec2-ctc": wav2vec2_ctc,
    "resnet18": resnet18,
    "vit-tiny": vit_tiny,
    "convnext-atto": convnext_atto,
    "mobilenet-channels-last": mobilenet_channels_last,
    "swin-t": swin_t,
    "deeplabv3": deeplabv3,
    "lightning-lstm": lightning_lstm,
}


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", nargs="?", choices=MODELS, metavar="NAME", help="the model to train")
    parser.add_argument("--fault", help="patch in the model's kernel with this fault, or with `none`")
    parser.add_argument("--steps", type=int, default=3, help="optimizer steps (default: 3)")
    parser.add_argument("--list", action="store_true", help="print the models' names")
    options = parser.parse_args(arguments)
    if options.list:
        print("\n".join(MODELS))
        return
    if options.name is None:
        parser.error("name a model; --list prints them")
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    if options.fault is not None:
        if options.name not in FAULTS:
            parser.error(f"{options.name} has no kernel; these have one: {', '.join(FAULTS)}")
        known = ["none", *FAULTS[options.name][1]]
        if options.fault not in known:
            parser.error(f"--fault for {options.name} is one of: {', '.join(known)}")
    torch.manual_seed(0)
    MODELS[options.name](options)


if __name__ == "__main__":
    main()
