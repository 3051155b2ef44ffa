"""How Paddle spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = usual("""
    zeros ones full empty eye arange linspace logspace fftfreq rfftfreq tril_indices triu_indices new_zeros new_ones
    new_full new_empty empty_like asarray as_tensor from_numpy bernoulli poisson binomial multinomial random
    randint_like randint dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout
""")
