"""How Paddle spells optimizers."""

from __future__ import annotations

from ...bindings import Binding, Convention, Table

WEIGHTS = "weights = [other.clone(), x]; weights[0].stop_gradient = x.stop_gradient = False"
TAKE_STEPS = """\
def take_steps(optimizer, weights, gradient, factors):
    for factor in factors:
        optimizer.clear_grad()
        paddle.autograd.backward([weights[0].sum(), (weights[1] * gradient).sum() * factor])
        optimizer.step()
"""
ADAM = "beta1=betas[0] beta2=betas[1] epsilon=eps"
DOCUMENTATION = "https://www.paddlepaddle.org.cn/documentation/docs/en/api/paddle/optimizer"


def optimizer(name: str, options: str, *, lacks: str = "", merges: bool = False) -> Binding:
    """Return the binding of an optimizer, whose options are separated by spaces.

    One that `merges` can update all its parameters at once.
    """

    def spelling(*flags: str) -> str:
        keywords = [each if "=" in each else f"{each}={each}" for each in (*options.split(), *flags)]
        made = f"optimizer = paddle.optimizer.{name}(lr, parameters=weights, {', '.join(keywords)})"
        return f"{WEIGHTS}; {made}; take_steps(optimizer, weights, slope.astype(x.dtype), factors)"

    forms = {"multi-tensor": spelling("use_multi_tensor=True")} if merges else {}
    return Binding(spelling(), setup=TAKE_STEPS, forms=forms, lacks=lacks)


EPS_ON_HISTORY = Convention(
    True, "Epsilon is added to the decayed norm, and not to the gradient's size.", f"{DOCUMENTATION}/Adamax_en.html"
)
EPS_UNDER_ROOT = Convention(True, "Epsilon is added under the square root.", f"{DOCUMENTATION}/RMSProp_en.html")

SGD = optimizer("SGD", "weight_decay multi_precision", lacks="dampening nesterov maximize")
ADAMAX = optimizer("Adamax", f"{ADAM} weight_decay", lacks="maximize")
RMSPROP = optimizer("RMSProp", "rho=alpha epsilon=eps momentum centered weight_decay", lacks="maximize")

TABLE: Table = {
    "SGD": SGD._replace(fixed={"momentum": 0.0}),
    "Momentum": optimizer(
        "Momentum", "momentum use_nesterov=nesterov weight_decay rescale_grad multi_precision", merges=True
    ),
    "Adam": optimizer(
        "Adam",
        f"{ADAM} weight_decay amsgrad lazy_mode multi_precision",
        lacks="maximize decoupled_weight_decay",
        merges=True,
    ),
    "AdamW": optimizer("AdamW", f"{ADAM} weight_decay amsgrad lazy_mode multi_precision", lacks="maximize"),
    "Adagrad": optimizer("Adagrad", "epsilon=eps weight_decay initial_accumulator_value", lacks="lr_decay maximize"),
    "Adamax": ADAMAX._replace(conventions={"eps_on_history": EPS_ON_HISTORY}),
    "Lamb": optimizer("Lamb", f"{ADAM} lamb_weight_decay=weight_decay always_adapt multi_precision"),
    "NAdam": optimizer("NAdam", f"{ADAM} momentum_decay weight_decay", lacks="decoupled_weight_decay maximize"),
    "RAdam": optimizer("RAdam", f"{ADAM} weight_decay", lacks="decoupled_weight_decay maximize"),
    "Adadelta": optimizer("Adadelta", "rho epsilon=eps weight_decay", lacks="maximize"),
    "RMSprop": RMSPROP._replace(aka="RMSProp", conventions={"eps_under_root": EPS_UNDER_ROOT}),
    "Rprop": optimizer("Rprop", "etas learning_rate_range=step_sizes multi_precision", lacks="maximize"),
    "SAG": optimizer("ASGD", "batch_num weight_decay multi_precision")._replace(aka="ASGD"),
}
