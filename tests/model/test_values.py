import numpy as np
import pytest

from tensorcase.model import values
from tensorcase.model.program import Operand, Stored


@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
@pytest.mark.parametrize("layout", ["contiguous", "transposed", "expanded"])
def test_large_stored_values_are_those_that_their_recipe_makes(tmp_path, monkeypatch, dtype, layout):
    shape = (30, 40)
    np.save(tmp_path / "x.npy", np.random.RandomState(0).randn(*shape).astype("float32"))
    operand = Operand(shape, dtype, layout=layout, stored=Stored(str(tmp_path / "x.npy"), shape))
    by_recipe = values.of(operand, 0)
    monkeypatch.setattr(values, "MOST_KEPT", 10)
    large = values.of(operand, 0)
    assert large.recipe == by_recipe.recipe
    np.testing.assert_array_equal(large.array, by_recipe.array, strict=True)
