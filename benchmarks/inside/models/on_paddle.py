"""Two real PaddleSeg models, each trained for a few steps on seeded random batches and then evaluated once.

    python on_paddle.py NAME [--steps N]

Every loss is printed as `loss <float.hex()>`, the same on every run. Needs paddleseg, OpenCV and setuptools.
The loss is the OHEM one because PaddleSeg 2.8's plain CrossEntropyLoss mixes float32 and int64, which Paddle 3 refuses.
"""

import argparse

import paddle
from paddleseg.models import BiSeNetV2, DiceLoss, MixedLoss, OhemCrossEntropyLoss, UNet

CLASSES = 10


def report(loss):
    print("loss", loss.item().hex(), flush=True)


def batch():
    """Two random images and their label maps, whose top rows hold PaddleSeg's label for "ignore"."""
    labels = paddle.randint(0, CLASSES, [2, 64, 64])
    labels[:, :4] = 255
    return paddle.randn([2, 3, 64, 64]), labels


def train(model, optimizer, criterion, steps):
    def next_loss():
        images, labels = batch()
        return sum(criterion(logits, labels) for logits in model(images))  # one output for each head

    model.train()
    for _ in range(steps):
        loss = next_loss()
        loss.backward()
        optimizer.step()
        optimizer.clear_grad()
        report(loss)
    model.eval()
    with paddle.no_grad():
        report(next_loss())


def bisenetv2(steps):
    model = BiSeNetV2(CLASSES)
    optimizer = paddle.optimizer.Momentum(1e-3, momentum=0.9, parameters=model.parameters(), weight_decay=4e-5)
    train(model, optimizer, OhemCrossEntropyLoss(), steps)


def unet(steps):
    model = UNet(CLASSES)
    optimizer = paddle.optimizer.AdamW(1e-4, parameters=model.parameters())
    mixed = MixedLoss([OhemCrossEntropyLoss(), DiceLoss()], [0.8, 0.2])
    train(model, optimizer, lambda logits, labels: sum(mixed(logits, labels)), steps)


MODELS = {"bisenetv2": bisenetv2, "unet": unet}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", nargs="?", choices=MODELS, metavar="NAME", help="the model to train")
    parser.add_argument("--steps", type=int, default=3, help="optimizer steps (default: 3)")
    parser.add_argument("--list", action="store_true", help="print the models' names")
    options = parser.parse_args()
    if options.list:
        print("\n".join(MODELS))
        return
    if options.name is None:
        parser.error("name a model; --list prints them")
    if options.steps < 1:
        parser.error("--steps must be at least 1")
    paddle.seed(0)
    MODELS[options.name](options.steps)


if __name__ == "__main__":
    main()
