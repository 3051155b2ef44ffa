"""How torch spells optimizers."""

from __future__ import annotations

from ...bindings import Binding, Table

WEIGHTS = (
    "weights = [torch.nn.Parameter(other.clone()), torch.nn.Parameter(x)]; weights[0].grad = torch.ones_like(other)"
)
TAKE_STEPS = """\
def take_steps(optimizer, weight, gradient, factors):
    for factor in factors:
        weight.grad = gradient if factor == 1 else factor * gradient
        optimizer.step({closure})
"""
ADAM = "betas eps weight_decay"
FUSES = "foreach fused"


def optimizer(name: str, options: str, forms: str = "foreach", *, lacks: str = "", closure: str = "") -> Table:
    """Return the binding of an optimizer, with a form for each of its implementations.

    On the CPU the plain call is the loop. Options and forms are separated by spaces.
    """

    def spelling(*flags: str) -> str:
        keywords = [each if "=" in each else f"{each}={each}" for each in ("lr", *options.split(), "maximize", *flags)]
        made = f"optimizer = torch.optim.{name}(weights, {', '.join(keywords)})"
        return f"{WEIGHTS}; {made}; take_steps(optimizer, weights[1], slope.to(x.dtype), factors)"

    spelt = {form: spelling(f"{form}=True") for form in forms.split()}
    return {name: Binding(spelling(), setup=TAKE_STEPS.format(closure=closure), forms=spelt, lacks=lacks)}


TABLE: Table = {
    **optimizer("SGD", "momentum dampening weight_decay nesterov", FUSES, lacks="multi_precision"),
    **optimizer("Adam", f"{ADAM} amsgrad decoupled_weight_decay", FUSES, lacks="lazy_mode multi_precision"),
    **optimizer("AdamW", f"{ADAM} amsgrad", FUSES, lacks="lazy_mode multi_precision"),
    **optimizer("Adagrad", "eps lr_decay weight_decay initial_accumulator_value", FUSES),
    **optimizer("Adamax", ADAM),
    **optimizer("NAdam", f"{ADAM} momentum_decay decoupled_weight_decay"),
    **optimizer("RAdam", f"{ADAM} decoupled_weight_decay"),
    **optimizer("Adadelta", "rho eps weight_decay"),
    **optimizer("RMSprop", "alpha eps weight_decay momentum centered"),
    **optimizer("Rprop", "etas step_sizes", lacks="multi_precision"),
    **optimizer("ASGD", "lambd alpha t0 weight_decay"),
    **optimizer("Adafactor", "eps beta2_decay d weight_decay"),
    **optimizer("LBFGS", "max_iter=1 history_size", forms="", closure="lambda: 1.0"),
}
