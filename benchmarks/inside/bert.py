"""`python bert.py STEPS [--fail] [--debug-mode]`: train a small BERT to classify random sentences.

With --fail, the last batch's labels are int32, which the loss refuses. The same steps always print the same loss.
"""

import argparse
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from transformers import BertConfig, BertForSequenceClassification

WORDS, CLASSES, BATCH, LENGTH = 2000, 4, 8, 32


def batches(count, fail):
    source = np.random.RandomState(0)
    for number in range(1, count + 1):
        words = source.randint(1, WORDS, (BATCH, LENGTH))
        present = np.arange(LENGTH) < source.randint(LENGTH // 2, LENGTH + 1, (BATCH, 1))
        labels = words[:, 0] % CLASSES
        if fail and number == count:
            labels = labels.astype(np.int32)  # origin
        batch = {"input_ids": words * present, "attention_mask": present.astype(np.int64), "labels": labels}
        yield {name: torch.from_numpy(array) for name, array in batch.items()}


@contextmanager
def hashing():
    """Torch's own recorder, with a hash of each result. Its log is dropped after each step."""
    from torch.utils._debug_mode import DebugMode

    with DebugMode(), DebugMode.log_tensor_hashes():
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", type=int)
    parser.add_argument("--fail", action="store_true")
    parser.add_argument("--debug-mode", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=WORDS,
        hidden_size=128,
        num_hidden_layers=4,
        num_attention_heads=4,
        intermediate_size=512,
        num_labels=CLASSES,
        problem_type="single_label_classification",
    )
    model = BertForSequenceClassification(config).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    for batch in batches(arguments.steps, arguments.fail):
        with hashing() if arguments.debug_mode else nullcontext():
            loss = model(**batch).loss
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    print("loss", loss.item().hex())


if __name__ == "__main__":
    main()
