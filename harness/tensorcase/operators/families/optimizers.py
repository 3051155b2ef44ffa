"""Optimizers. Each takes two steps on two parameters, of which the second is checked."""

from tensorcase.model.dtypes import FLOATS
from tensorcase.operators.specification import Operator, operator

ARGUMENTS = "x=real(*S), slope=real(*S, grad=False), other=real(2, grad=False)"
TRAITS = "assigns independent eager"
# Short memories and a large epsilon, so that half precision holds every term.
BETAS, EPSILON = "betas=(0.5, 0.75), eps=0.125", "epsilon=0.125"
PADDLE_BETAS = f"beta1=0.5, beta2=0.75, {EPSILON}"
TORCH_PARAMETERS = (
    "weights = [torch.nn.Parameter(other.clone()), torch.nn.Parameter(x)]; "
    "weights[0].grad = torch.ones_like(other); weights[1].grad = slope.to(x.dtype)"
)
PADDLE_PARAMETERS = (
    "weights = [other.clone(), x]; weights[0].stop_gradient = x.stop_gradient = False; "
    "paddle.autograd.backward([weights[0].sum(), (x * slope.astype(x.dtype)).sum()])"
)


def in_torch(name: str, options: str, implementations: str = "foreach", closure: str = "") -> Operator:
    """On the CPU the plain call is the loop."""

    def text(more: str = "") -> str:
        made = f"optimizer = torch.optim.{name}(weights, lr=0.25, {options}{more})"
        return f"{TORCH_PARAMETERS}; {made}; optimizer.step({closure}); optimizer.step({closure})"

    forms = {each: text(f", {each}=True") for each in implementations.split()}
    decay = ", decay=pick(0, 0.5)" if "=decay" in options else ""
    return operator(name, ARGUMENTS + decay, TRAITS, torch=text(), forms=forms, dtypes=FLOATS)


def in_paddle(name: str, options: str, *, merges: bool = False) -> Operator:
    def text(more: str = "") -> str:
        made = f"optimizer = paddle.optimizer.{name}(0.25, parameters=weights{options and ', '}{options}{more})"
        return f"{PADDLE_PARAMETERS}; {made}; optimizer.step(); optimizer.step()"

    forms = {"multi-tensor": text(", use_multi_tensor=True")} if merges else {}
    return operator(name, ARGUMENTS, TRAITS, paddle=text(), forms=forms, dtypes=FLOATS)


OPERATORS = [
    in_torch("SGD", "momentum=0.5, weight_decay=decay", "foreach fused"),
    *(in_torch(name, f"{BETAS}, weight_decay=decay", "foreach fused") for name in ("Adam", "AdamW")),
    in_torch("Adagrad", "eps=0.125, weight_decay=decay", "foreach fused"),
    *(in_torch(name, f"{BETAS}, weight_decay=decay") for name in ("Adamax", "NAdam", "RAdam")),
    in_torch("Adadelta", "rho=0.5, eps=0.125"),
    in_torch("RMSprop", "alpha=0.5, eps=0.125, momentum=0.5"),
    in_torch("Rprop", "etas=(0.5, 1.5)"),
    in_torch("ASGD", "lambd=0.125"),
    in_torch("Adafactor", "eps=(0.125, 0.125)"),
    in_torch("LBFGS", "max_iter=1", "", "lambda: 1.0"),
    in_paddle("SGD", ""),
    in_paddle("Momentum", "momentum=0.5", merges=True),
    in_paddle("Adam", PADDLE_BETAS, merges=True),
    *(in_paddle(name, PADDLE_BETAS) for name in ("AdamW", "Adamax", "Lamb", "NAdam", "RAdam")),
    in_paddle("Adagrad", EPSILON),
    *(in_paddle(name, f"rho=0.5, {EPSILON}") for name in ("Adadelta", "RMSProp")),
]
