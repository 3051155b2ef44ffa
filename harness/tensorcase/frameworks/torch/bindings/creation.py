"""How torch spells the functions that make a tensor."""

from __future__ import annotations

from ...bindings import Table, usual

TABLE: Table = {
    **usual("""
        zeros ones full empty eye arange range linspace logspace bartlett_window blackman_window hamming_window
        hann_window kaiser_window fftfreq rfftfreq tril_indices triu_indices new_zeros new_ones new_full new_empty
        new_tensor empty_like asarray bernoulli poisson normal multinomial uniform random randint_like randint
        dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout feature_dropout
    """),
    "frombuffer": "torch.frombuffer(bytearray(x.tobytes()), dtype=torch.from_numpy(x.copy()).dtype)",
}
