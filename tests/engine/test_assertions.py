"""Which of a user's assertions are guards on a layout or a dtype, and which are failures."""

import unittest

import numpy as np
import pytest

from tensorcase.engine import assertions

HEAD = """def is_packed(each):
    return each.flags.c_contiguous

def is_supported(each):
    if each.dtype == "float16":
        return False
    return True

def require(condition):
    assert condition

def kernel(x):
    return x + 1 if x.strides[-1] != x.itemsize else x

def function(x):
"""
GUARDS = [
    "assert x.flags.c_contiguous",
    "assert x.dtype in ('float32', 'float64'), 'no half precision'",
    "assert x.ndim == 2 and len(x) and x.strides[-1] == x.itemsize",
    "assert all(each.flags.c_contiguous for each in [x])",
    "assert (\n        x.ndim\n        and x.flags.c_contiguous\n    )",
    "rows, columns = x.strides\n    assert rows > columns",
    "assert x.flags.c_contiguous; return x",
    "assert is_packed(x)",
    "assert is_supported(x)",
    "require(x.flags.c_contiguous)",
    "unittest.TestCase().assertEqual(x.dtype, 'float32')",
    "if x.strides[-1] != x.itemsize:\n        raise AssertionError",
    "if x.flags.c_contiguous:\n        return x\n    assert False",
]
FAILURES = [
    "assert np.allclose(kernel(x), x), 'the strided kernel differs from the contiguous one'",
    "assert (kernel(x) == x).all()",
    "assert kernel(x).T.shape == x.shape",
    "assert kernel(x).dtype == x.dtype and np.allclose(kernel(x), x)",
    "assert abs(kernel(x) - x).max() < np.finfo(x.dtype).eps",
    "assert abs(kernel(x) - x).max() < {'float16': 0.1}[str(x.dtype)]",
    "limit = 0.1 if x.dtype == 'float16' else 0.01\n    assert abs(kernel(x) - x).max() < limit",
    "np.testing.assert_allclose(kernel(x), x.astype(x.dtype))",
    "require(np.allclose(kernel(x), x))",
    "unittest.TestCase().assertTrue(np.allclose(kernel(x), x))",
    "if not x.flags.c_contiguous:\n        assert np.allclose(kernel(x), x)",
    "if not np.allclose(kernel(x), x):\n        raise AssertionError",
]


def has_failed(body, *, with_source=True):
    source, names = f"{HEAD}    {body}\n", {"np": np, "unittest": unittest, "__name__": "mine"}
    exec(compile(source, "<mine>", "exec"), names)
    with pytest.raises(AssertionError) as raised:
        names["function"](np.ones((3, 4), "float16").T)
    return assertions.has_failed(raised.value, "numpy", {"<mine>": source} if with_source else {})


@pytest.mark.parametrize("body", GUARDS)
def test_a_condition_on_a_layout_or_a_dtype_is_a_guard(body):
    assert not has_failed(body)


@pytest.mark.parametrize("body", FAILURES)
def test_any_other_assertion_is_a_failure(body):
    assert has_failed(body)


def test_without_source_the_names_on_its_line_decide():
    assert (has_failed(GUARDS[0], with_source=False), has_failed(FAILURES[0], with_source=False)) == (False, True)
