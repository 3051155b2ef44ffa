"""Everyday mistakes. Each has the line that fails, that line as the advice mends it, and words that the advice holds.

In a template, `$` is what differs between the two lines. `a` is NumPy's float64, and `image` its uint8.
"""

from typing import NamedTuple


class Mistake(NamedTuple):
    wrong: str
    mended: str
    cause: str  # words, separated by commas
    fix: str


ARRAYS = "import numpy as np\na = np.ones((2, 3))\nimage = np.ones((1, 3, 4, 4), 'uint8')\n"
PREAMBLES = {
    "torch": "import torch\nimport torch.nn.functional as F\nfrom torch import nn\n"
    "x = torch.ones(2, 3)\nw = torch.ones(2, 3, requires_grad=True)\nlabels = torch.tensor([0, 1])\n",
    "paddle": "import paddle\nimport paddle.nn.functional as F\nfrom paddle import nn\n"
    "x = paddle.ones([2, 3])\nlabels = paddle.to_tensor([0, 1])\n",
    "jittor": "import jittor as jt\nfrom jittor import nn\nx = jt.ones((2, 3))\n",
    "k2": "import k2\nimport torch\nfsas = k2.create_fsa_vec([k2.linear_fsa([1, 2]), k2.linear_fsa([3])])\n"
    "x = torch.ones(1, 4, 3)\nsegments = torch.tensor([[0, 0, 4]])\nindexes = torch.tensor([1, 0])\n",
}


def m(template, wrong, mended, cause, fix):
    return Mistake(template.replace("$", wrong), template.replace("$", mended), cause, fix)


TORCH = [
    m("nn.Linear(3, 2)(torch.from_numpy(a)$)", "", ".float()", "input is float64,float32,NumPy", ".float()"),
    m("nn.Linear(3, 2, bias=False)(torch.from_numpy(a)$)", "", ".float()", "input is float64,NumPy", ".float()"),
    m("nn.Linear(3, 2)(x.long()$)", "", ".float()", "input is int64,float32", ".float()"),
    m("nn.Linear(3, 2).double()(x$)", "", ".double()", "input is float32,float64", "x = x."),
    m("nn.Linear(3, 2)(x.half()$)", "", ".float()", "input is float16,autocast", ".float()"),
    m("nn.Linear(3, 2).to(torch.bfloat16)(x$)", "", ".bfloat16()", "input is float32,bfloat16", "x = x."),
    m("nn.Conv2d(3, 1, 3)(torch.from_numpy(image)$)", "", ".float()", "is uint8,image", ".float()"),
    m("nn.Conv2d(3, 1, 3)(torch.from_numpy(image / 255)$)", "", ".float()", "input is float64,NumPy", ".float()"),
    m("nn.Conv2d(3, 1, 3, bias=False)(torch.from_numpy(image / 255)$)", "", ".float()", "input is float64", ".float()"),
    m("nn.Conv1d(2, 1, 3)(x[None].long()$)", "", ".float()", "input is int64", ".float()"),
    m("nn.ConvTranspose2d(3, 1, 3)(torch.from_numpy(image / 255)$)", "", ".float()", "input is float64", ".float()"),
    m("nn.BatchNorm1d(3)(torch.from_numpy(a)$)", "", ".float()", "float64,NumPy", ".float()"),
    m("nn.LayerNorm(3)(torch.from_numpy(a)$)", "", ".float()", "float64,NumPy", ".float()"),
    m("nn.GroupNorm(1, 3)(torch.from_numpy(a)$)", "", ".float()", "float64,NumPy", ".float()"),
    m("nn.LSTM(3, 2)(torch.from_numpy(a)[None]$)", "", ".float()", "float64,NumPy", ".float()"),
    m("nn.GRU(3, 2)(torch.from_numpy(a)[None]$)", "", ".float()", "float64,NumPy", ".float()"),
    m("torch.from_numpy(a)$ @ x.t()", "", ".float()", "float64,float32", ".float()"),
    m("torch.bmm(x[None], x.t()[None].double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.dot(x[0], x[0].long()$)", "", ".float()", "int64,float32", ".float()"),
    m("torch.mv(x, x[0].double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.einsum('ij,kj->ik', x, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("F.scaled_dot_product_attention(x, x.double()$, x)", "", ".float()", "key is float64", ".float()"),
    m("F.cross_entropy(w, labels.float()$)", "", ".long()", "target is float32,int64", ".long()"),
    m("F.cross_entropy(w, labels.int()$)", "", ".long()", "target is int32,int64", ".long()"),
    m("nn.NLLLoss()(w, labels.double()$)", "", ".long()", "target is float64,int64", ".long()"),
    m("F.cross_entropy(w, labels, weight=torch.from_numpy(a[0])$)", "", ".float()", "weight,float64", ".float()"),
    m("F.cross_entropy(w, x.long()$)", "", ".float()", "target,int64", ".float()"),
    m("F.binary_cross_entropy(w.sigmoid(), x.long()$)", "", ".float()", "target is int64", ".float()"),
    m("nn.BCELoss()(w.sigmoid(), torch.from_numpy(a)$)", "", ".float()", "target is float64,NumPy", ".float()"),
    m("nn.BCEWithLogitsLoss()(w, x.long()$)", "", ".float()", "target is int64", ".float()"),
    m("F.mse_loss(w, torch.from_numpy(a)$).backward()", "", ".float()", "target,float64", ".float()"),
    m("nn.Embedding(4, 2)(x$)", "", ".long()", "indices are float32", ".long()"),
    m("F.one_hot(labels.float()$)", "", ".long()", "int64", ".long()"),
    m("x[labels.float()$]", "", ".long()", "ind", ".long()"),
    m("x.gather(1, x$)", "", ".long()", "ind", ".long()"),
    m("x.index_select(0, labels.float()$)", "", ".long()", "ind", ".long()"),
    m("x.scatter(1, x.long(), x.double()$)", "", ".float()", "dtype", "Cast"),
    m("x[labels] = x.double()$", "", ".float()", "float64,float32", ".float()"),
    m("x.index_add(0, labels, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("x.masked_fill(x.long()$, 0)", "", ".bool()", "mask", ".bool()"),
    m("x.masked_select(x$)", "", ".bool()", "mask", ".bool()"),
    m("torch.where(x$, x, x)", "", ".bool()", "float32,bool", ".bool()"),
    m("torch.where(x > 0, x, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.cat([x, x.double()$])", "", ".float()", "float64,float32", ".float()"),
    m("x + x.double()$", "", ".float()", "float64,float32", ".float()"),
    m("$(x > 0)", "1 - ", "~", "bool", "~"),
    m("~x$", "", ".bool()", "float", ".bool()"),
    m("x$ & (x > 0)", "", ".bool()", "float32", ".bool()"),
    m("labels$.mean()", "", ".float()", "int", ".float()"),
    m("labels$.std()", "", ".float()", "int", ".float()"),
    m("labels$.norm()", "", ".float()", "int", ".float()"),
    m("labels$.softmax(0)", "", ".float()", "int64", ".float()"),
    m("(x > 0)$.argmax()", "", ".float()", "bool", ".float()"),
    m("F.interpolate(torch.from_numpy(image).long()$, size=2, mode='bilinear')", "", ".float()", "int64", ".float()"),
    m("labels.clamp_(0, x[0, 0]$)", "", ".long()", "int64,float32", "other.long()"),
    m("nn.LayerNorm(3).half()$(x.half()$)", "", ".float()", "model was loaded as float16", "model.float()"),
    m("nn.LayerNorm(3)(x.half()$)", "", ".float()", "float16", ".float()"),
    m("torch.inverse(torch.eye(2).half()$)", "", ".float()", "float16", ".float()"),
    m("torch.bincount(x[0]$)", "", ".long()", "float32", ".long()"),
    m("t = torch.from_numpy(image)$; t -= 0.5 * torch.ones(4)", "", ".float()", "uint8,in place", ".float()"),
    m("t = labels$; t /= 2.5", "", ".float()", "int64,in place", ".float()"),
    m("labels$.requires_grad_()", "", ".float()", "gradient", ".float()"),
    m("w.grad = x.double()$", "", ".float()", "gradient", ".to("),
    m("x.t().$(-1)", "view", "reshape", "contiguous", ".reshape("),
    m("x.to(torch.bfloat16)$.numpy()", "", ".float()", "bfloat16,NumPy", ".float().numpy()"),
    m("torch.from_numpy(a[::-1]$)", "", ".copy()", "negative", ".copy()"),
    m("torch.from_numpy(a.astype('>f4')$)", "", ".astype('float32')", "byte order", ".astype("),
    m("torch.from_numpy(a.astype(object)$)", "", ".astype('float32')", "object", ".astype("),
    m("torch.from_numpy(a.astype('uint16')$)", "", ".astype('int32')", "uint16", ".astype("),
    m("t = x[:1].expand(2, 3)$; t.add_(1)", "", ".clone()", "expand", ".clone()"),
    m("t = x.flatten(); t[1:] += t[:-1]$", "", ".clone()", "overlap", ".clone()"),
    m("torch.view_as_complex(x.t()$)", "", ".contiguous()", "stride", ".contiguous()"),
    m("x.half().masked_fill(x > 0, $)", "-1e9", "torch.finfo(torch.float16).min", "float16", "finfo"),
    m("torch.allclose(x, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.cdist(x, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.lerp(x, x.double()$, 0.5)", "", ".float()", "float64,float32", ".float()"),
    m("F.grid_sample(x[None, None], x.t()[None, None].double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.baddbmm(x[None, :, :2], x[None], x.t()[None].double()$)", "", ".float()", "float64,float32", ".float()"),
    m("x.masked_scatter(x > 0, x.double()$)", "", ".float()", "float64,float32", ".float()"),
    m("torch.meshgrid(x[0], x[0].double()$)", "", ".float()", "dtype", ".float()"),
    m("labels$.quantile(0.5)", "", ".float()", "floating point", ".float()"),
    m("x.take(labels.int()$)", "", ".long()", "ind", ".long()"),
    m("torch.rand_like(labels$)", "", ".float()", "int64", ".float()"),
    m("F.dropout(labels$)", "", ".float()", "int64", ".float()"),
]
PADDLE = [
    m("nn.Linear(3, 2)(paddle.to_tensor(a)$)", "", ".astype('float32')", "input is float64,NumPy", 'astype("float32")'),
    m("nn.Linear(3, 2)(x.astype('int64')$)", "", ".astype('float32')", "input is int64", 'astype("float32")'),
    m("nn.Linear(3, 2)(x.astype('float16')$)", "", ".astype('float32')", "float16", 'astype("float32")'),
    m("nn.Conv2D(3, 1, 3)(paddle.to_tensor(image / 255)$)", "", ".astype('float32')", "input is float64", "float32"),
    m("nn.Conv2D(3, 1, 3)(paddle.to_tensor(image)$)", "", ".astype('float32')", "uint8,image", "float32"),
    m("nn.BatchNorm1D(3)(paddle.to_tensor(a)$)", "", ".astype('float32')", "input is float64", "float32"),
    m("nn.LayerNorm(3)(paddle.to_tensor(a)$)", "", ".astype('float32')", "input is float64", "float32"),
    m("nn.LSTM(3, 2)(paddle.to_tensor(a[None])$)", "", ".astype('float32')", "input is float64", "float32"),
    m("paddle.matmul(paddle.to_tensor(a)$, x.t())", "", ".astype('float32')", "float64,float32", "float32"),
    m("paddle.concat([x, paddle.to_tensor(a)$])", "", ".astype('float32')", "float64,float32", "float32"),
    m("paddle.stack([x, x.astype('int64')$])", "", ".astype('float32')", "int64,float32", "float32"),
    m("paddle.add(x, x.astype('int64')$)", "", ".astype('float32')", "int64,float32", "float32"),
    m("paddle.maximum(x, x.astype('int32')$)", "", ".astype('float32')", "int32,float32", "float32"),
    m("labels.astype('int32')$ == labels", "", ".astype('int64')", "int32,int64", "int64"),
    m("F.nll_loss(x, labels.astype('int32')$)", "", ".astype('int64')", "label,int32", "int64"),
    m("F.mse_loss(x, paddle.to_tensor(a)$)", "", ".astype('float32')", "float64,float32", "float32"),
    m("F.binary_cross_entropy(x / 2, x.astype('int64')$)", "", ".astype('float32')", "int64", "float32"),
    m("F.binary_cross_entropy_with_logits(x, x.astype('int64')$)", "", ".astype('float32')", "int64", "float32"),
    m("nn.Embedding(4, 2)(x$)", "", ".astype('int64')", "ind", "int64"),
    m("F.one_hot(labels.astype('float32')$, 2)", "", ".astype('int64')", "float32", "int64"),
    m("paddle.gather(x, labels.astype('float32')$)", "", ".astype('int64')", "ind", "int64"),
    m("paddle.index_select(x, labels.astype('float32')$)", "", ".astype('int64')", "ind", "int64"),
    m("x[labels.astype('float32')$]", "", ".astype('int64')", "ind", "int64"),
    m("paddle.where(x$, x, x)", "", ".astype('bool')", "bool", "bool"),
    m("paddle.masked_select(x, x.astype('int64')$)", "", ".astype('bool')", "bool", "bool"),
    m("F.softmax(labels$)", "", ".astype('float32')", "int64", "float32"),
    m("paddle.sqrt(labels$)", "", ".astype('float32')", "int64", "float32"),
    m("F.relu(x.astype('float16')$)", "", ".astype('float32')", "float16", "float32"),
    m("paddle.argmax((x > 0)$)", "", ".astype('float32')", "bool", "float32"),
    m("F.avg_pool2d(paddle.to_tensor(image)$, 2)", "", ".astype('float32')", "uint8,image", "float32"),
    m("paddle.index_put(x, (labels,), x.astype('float64')$)", "", ".astype('float32')", "float64", "float32"),
    m("paddle.to_tensor(a.astype(object)$)", "", ".astype('float32')", "object", ".astype("),
    m("paddle.to_tensor(a.astype('uint32')$)", "", ".astype('int64')", "NumPy", ".astype("),
    m("x.transpose([1, 0]).$([6])", "view", "reshape", "contiguous", ".reshape("),
    m("paddle.jit.to_static(nn.Linear(3, 2))(paddle.to_tensor(a)$)", "", ".astype('float32')", "float64", "float32"),
]
JITTOR = [
    m("jt.array(a.astype(object)$)", "", ".astype('float32')", "object", ".astype("),
    m("jt.array(a.astype('complex64')$)", "", ".real.copy()", "NumPy", ".astype("),
    m("(x$ & x$).sync()", "", ".bool()", "float32", ".bool()"),
    m("(x$ << x$).sync()", "", ".int32()", "float32", ".int32()"),
    m("jt.grad((x * 2).int32()$.sum(), x).sync()", "", ".float32()", "loss", ".float32()"),
    m("t = x.int32()$; jt.grad((t * x).sum(), t).sync()", "", ".float32()", "gradient", ".float32()"),
    m("jt.random((2,), $).sync()", "'int32'", "'float32'", "int32", "float32"),
]
K2 = [
    m("k2.index_fsa(fsas, indexes$)", "", ".int()", "int64,int32", "torch.int32"),
    m("k2.index_select(x[0, 0], indexes$)", "", ".int()", "int32", "torch.int32"),
    m("k2.DenseFsaVec(x, segments$)", "", ".int()", "int32", "torch.int32"),
    m("k2.DenseFsaVec(x.double()$, segments.int())", "", ".float()", "float32", ".float()"),
    m("k2.DenseFsaVec(x.half()$, segments.int())", "", ".float()", "float32", ".float()"),
    m("k2.ragged.create_ragged_shape2(torch.tensor([0, 2])$, None, 2)", "", ".int()", "int64,int32", "torch.int32"),
    m("k2.index_fsa(fsas, torch.tensor([1, 9, 0, 9]).int()[::2]$)", "", ".contiguous()", "contiguous", ".contiguous()"),
    m(
        "k2.index_select(x[0, 0], torch.tensor([1, 9, 0, 9]).int()[::2]$)",
        "",
        ".contiguous()",
        "contig",
        ".contiguous()",
    ),
    m(
        "s = torch.tensor([[0, 0, 2], [0, 0, 4]]).int(); "
        "k2.intersect_dense(k2.arc_sort(fsas), k2.DenseFsaVec(x, $), 9.0)",
        "s",
        "s[s[:, 2].argsort(descending=True)]",
        "decreasing length",
        "argsort(descending=True)",
    ),
    m("fsas.scores = fsas.scores.double()$", "", ".float()", "float32", ".float()"),
    m("fsas.labels = fsas.labels.long()$", "", ".int()", "int32", "torch.int32"),
    m("k2.RaggedTensor([[1], [2]]).index(indexes$, 0)", "", ".int()", "int64,int32", "torch.int32"),
    m("k2.RaggedTensor(indexes[None]$)", "", ".int()", "int64,int32", "torch.int32"),
    m("k2.index_add(indexes$, x[0, 0, :2], torch.zeros(2))", "", ".int()", "int32", "torch.int32"),
    m("k2.rnnt_loss(x[:, :, None].repeat(1, 1, 2, 1), segments[:, :1].int()$, 2)", "", ".long()", "int64", ".long()"),
    m(
        "k2.mutual_information_recursion(x[:, :1, :2], x[:, :2, :1].clone(), torch.tensor([[0, 0, 1, 1]]).int()$)",
        "",
        ".long()",
        "int64",
        ".long()",
    ),
]
MISTAKES = {"torch": TORCH, "paddle": PADDLE, "jittor": JITTOR, "k2": K2}


def errors(*lines):
    return [Mistake(line, "pass", "", "") for line in lines]


# Neither a dtype nor a stride is at fault, though many have the words of some finding.
UNRELATED = {
    "torch": errors(
        "x @ x",
        "x + x.t()",
        "x.view(5)",
        "x.reshape(4, -1)",
        "x[5]",
        "x.sum(3)",
        "x.sum('a')",
        "x.item()",
        "bool(x)",
        "w.numpy()",
        "w.add_(1)",
        "(w * 2).backward()",
        "x.sum().backward()",
        "y = w.exp(); y.add_(1); y.sum().backward()",
        "y = (w * w).sum(); y.backward(); y.backward()",
        "torch.cat([x, x.t()])",
        "torch.stack([x, 1.0])",
        "torch.zeros(2.5)",
        "x[:0].median(0)",
        "x[:, :0].max(1)",
        "F.linear(x, x) + x",
        "nn.Linear(4, 2)(x)",
        "nn.Conv2d(3, 1, 3)(x)",
        "nn.Embedding(1, 2)(labels)",
        "F.cross_entropy(w, labels + 7)",
        "x[labels] = torch.ones(3, 2)",
        "nn.Linear(3, 2).load_state_dict({})",
        "torch.load('absent.pt')",
        "F.relu(a)",
    ),
    "paddle": errors(
        "paddle.matmul(x, x)",
        "x + x.t()",
        "x.reshape([5])",
        "x[5]",
        "x.sum(3)",
        "paddle.concat([x, x.t()])",
        "nn.Linear(4, 2)(x)",
        "nn.Conv2D(3, 1, 3)(x)",
        "nn.Embedding(1, 2)(labels)",
        "paddle.gather(x, labels + 7)",
        "paddle.load('absent.pdparams')",
        "F.relu(a)",
    ),
    "jittor": errors("jt.matmul(x, x)", "x.reshape(5)", "x + x.t()", "x[5]"),
    "k2": errors(
        "k2.Fsa.from_str('0 1')", "k2.create_fsa_vec([fsas, 1])", "fsas[7]", "k2.DenseFsaVec(x[0], segments.int())"
    ),
}


def as_case(framework, mistake):
    """A case whose trigger makes the mistake, and whose control has the mended line."""
    scene = "".join(f"    {line}\n" for line in PREAMBLES[framework].splitlines())
    functions = [
        f"def {name}(device):\n{scene}" + "".join(f"    {part}\n" for part in line.split("; "))
        for name, line in (("trigger", mistake.wrong), ("control", mistake.mended))
    ]
    header = f'dependencies = ["{framework}"]\n# [tool.tensorcase]\n# symptom = {{ outcome = "crash" }}'
    return "\n".join([f"# /// script\n# {header}\n# ///\n{ARRAYS}", *functions])
