"""Mistakes to plant in the ports. Each has the text that it replaces, its own, and what should be blamed."""

# By port. What is blamed is a pattern for the first difference's `op`.
MISTAKES = {
    "resnet_paddle": {
        "momentum of the statistics": ("momentum=0.9)", "momentum=0.1)", "batch_norm"),
        "padding left out of the mean": (", exclusive=False", "", "avg_pool2d"),
        "pooling rounded up": ("nn.MaxPool2D(3, 2, 1)", "nn.MaxPool2D(3, 2, 0, ceil_mode=True)", "max_pool2d"),
        "no activation": ("out = F.relu(self.bn1(self.conv1(x)))", "out = self.bn1(self.conv1(x))", "relu"),
        "no shortcut": ("F.relu(paddle.add(identity, out))", "F.relu(out)", "add"),
        "input scaled otherwise": ("images / 255 -", "images / 256 -", "div"),
        "no weight decay": (", weight_decay=5e-4", "", "SGD"),
        "gradients never cleared": ("    optimizer.clear_grad()\n", "", "backward"),
    },
    "resnet_jittor": {
        "other eps": ("nn.BatchNorm(16)", "nn.BatchNorm(16, eps=1e-3)", "batch_norm"),
        "other activation": ("x = nn.relu(self.bn1", "x = nn.leaky_relu(self.bn1", "relu"),
        "other rate of dropout": ("nn.Dropout(0.2)", "nn.Dropout(0.5)", "dropout"),
        "still training": ("model.eval()\n", "", "batch_norm"),
        "softmax over the batch": ("dim=1", "dim=0", "softmax"),
        "nesterov": ("momentum=0.9,", "momentum=0.9, nesterov=True,", "SGD"),
    },
    "transformer_paddle": {
        "default eps": ("nn.LayerNorm(WIDTH, epsilon=1e-6)", "nn.LayerNorm(WIDTH)", "layer_norm"),
        "approximate gelu": ("self.norm2(x)))", "self.norm2(x)), approximate=True)", "gelu"),
        "scaled by the width": ("(WIDTH // HEADS) ** -0.5", "WIDTH**-0.5", "matmul|mul|div"),
        "heads not put back": ("mixed.transpose([0, 2, 1, 3]).reshape", "mixed.reshape", "transpose|reshape"),
        "padding not ignored": (", ignore_index=0", "", "cross_entropy"),
        "other beta": ("0.9, 0.98", "0.9, 0.999", "AdamW"),
    },
    "transformer_jittor": {
        "softmax over the queries": ("dim=-1", "dim=-2", "softmax"),
        "embeddings not scaled": ("self.words(tokens) * math.sqrt(WIDTH)", "self.words(tokens)", "mul"),
        "no mask": ("Attention(is_causal=True)", "Attention(is_causal=False)", "masked_fill|softmax"),
        "no clipping": ("    optimizer.clip_grad_norm(1.0)\n", "", "AdamW"),
    },
}
