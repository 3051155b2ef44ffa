"""The built-in operators that Paddle has, how it spells each, and what it calls it."""

from __future__ import annotations

from ...bindings import Binding, Bindings, Modules, Table, renamed, usual
from . import activations, attention, convolution, losses, normalisation, optimizers, pooling, resampling

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 isnan asin atan asinh atanh neg deg2rad rad2deg"


TABLES: dict[str, Table] = {
    "activations": activations.TABLE,
    "losses": losses.TABLE,
    "convolution": convolution.TABLE,
    "pooling": pooling.TABLE,
    "resampling": resampling.TABLE,
    "normalisation": normalisation.TABLE,
    "attention": attention.TABLE,
    "optimizers": optimizers.TABLE,
    "unary": {
        **usual("""
            abs neg sign sgn signbit floor ceil round trunc frac reciprocal square sqrt rsqrt exp expm1 log log2 log10
            log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc logit erf erfinv lgamma digamma i0
            deg2rad rad2deg angle real imag isnan isinf isfinite isposinf isneginf logical_not bitwise_not frexp
            nan_to_num scale stanh
        """),
        **renamed(conj_physical="conj", clamp="clip"),
        "sigmoid": "F.sigmoid(x)",
        **{name: f"paddle.{name}(x)" for name in ("i0e", "i1", "i1e")},
        "polygamma": "paddle.polygamma(x, order)",
        "mvlgamma": "paddle.multigammaln(x, 2)",
    },
    "binary": {
        **usual("""
            add floor_divide remainder pow maximum minimum fmax fmin atan2 hypot copysign heaviside nextafter ldexp
            logaddexp complex polar isclose logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor
            bitwise_left_shift bitwise_right_shift gcd lcm lerp add_n where
        """),
        **renamed(sub="subtract", mul="multiply", div="divide"),
        **renamed(eq="equal", ne="not_equal", lt="less_than", le="less_equal"),
        **renamed(gt="greater_than", ge="greater_equal"),
        "igamma": "paddle.gammainc(x, y)",
        "igammac": "paddle.gammaincc(x, y)",
    },
    "reductions": {
        **usual("""
            sum sum/whole mean mean/whole nansum nansum/whole nanmean nanmean/whole all all/whole any any/whole max
            max/whole amax argmax argmax/whole cummax min min/whole amin argmin argmin/whole cummin median/mean
            nanmedian/mean sum/axes mean/axes prod prod/whole var std std/whole logsumexp count_nonzero norm vector_norm
            dist mode quantile nanquantile allclose cumsum cumprod logcumsumexp diff sort argsort topk kthvalue unique
            unique_consecutive searchsorted bucketize isin bincount bincount/counts
        """),
        **renamed(equal="equal_all", histc="histogram"),
        "trapezoid": "paddle.trapezoid(x, axis=dim)",
        "cumulative_trapezoid": "paddle.cumulative_trapezoid(x, axis=dim)",
        "unique/axis": "paddle.unique(x, axis=dim)",
    },
    "indexing": {
        **usual("""
            getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask
            setitem/integer setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask
            setitem/masked-update gather/rows take gather_nd index_sample multiplex masked_select masked_fill
            masked_fill/tensor masked_scatter nonzero put_along_axis/reduce scatter/rows scatter_nd_add scatter_nd
            index_put select_scatter diagonal_scatter fill zero fill_diagonal assign embedding one_hot segment_sum
            segment_mean segment_max
        """),
        **renamed(take_along_dim="take_along_axis"),
        "index_select": "paddle.index_select(x, i, dim)",
        "scatter": Binding("paddle.put_along_axis(x, i, y, -1)", aka="put_along_axis"),
        "index_add": "paddle.index_add(x, i, dim, y)",
        "index_fill": "paddle.index_fill(x, i, dim, 2)",
        "slice_scatter": "paddle.slice_scatter(x, y, [0], [0], [len(x)], [2])",
    },
    "shapes": {
        **usual("""
            reshape view flatten unflatten squeeze unsqueeze t moveaxis expand expand/keep broadcast_to expand_as tile
            repeat_interleave repeat_interleave/each stack hstack vstack dstack column_stack split chunk tensor_split
            unbind unstack slice strided_slice crop flip roll rot90 tril triu diag diagflat diagonal diag_embed meshgrid
            atleast_3d unfold clone contiguous zeros_like ones_like full_like pad pixel_shuffle pixel_unshuffle
            channel_shuffle temporal_shift
        """),
        **renamed(cat="concat", view_as_real="as_real", view_as_complex="as_complex"),
        "permute": Binding("paddle.transpose(x, order)", aka="transpose"),
        "broadcast_tensors": "paddle.broadcast_tensors([x, y])",
        "block_diag": "paddle.block_diag([x, y])",
        "cartesian_prod": "paddle.cartesian_prod([x, y])",
        "pad/1d": "F.pad(x, [1, 1], mode, data_format='NCL')",
        "pad/3d": "F.pad(x, [1, 0, 0, 1, 1, 1], mode, data_format='NCDHW')",
    },
    "linalg": {
        **usual("""
            matmul matmul/vector matmul/row matmul/transposed mm bmm mv dot vecdot inner outer kron cross tensordot
            einsum trace addmm baddbmm multi_dot linear/columns bilinear cdist vander renorm matrix_power matrix_norm
            inv det slogdet solve cholesky eigvalsh eigh qr svdvals svd pinv lstsq matrix_rank cond eigvals matrix_exp
            householder_product
        """),
        **renamed(solve_triangular="triangular_solve", lu_factor="lu"),
        "pdist": "paddle.pdist(x, p)",
        "cov": "paddle.linalg.cov(x)",
        "corrcoef": "paddle.linalg.corrcoef(x)",
        "cholesky_solve": "paddle.linalg.cholesky_solve(y, x)",
        "cholesky_inverse": "paddle.linalg.cholesky_inverse(x)",
    },
    "fft": {
        **usual("""
            fft ifft rfft irfft hfft ihfft fft2 fftn ifft2 ifftn rfft2 rfftn irfft2 irfftn hfft2 ihfft2 fftshift
            ifftshift frame overlap_add
        """),
        "stft": "paddle.signal.stft(x, 4, 2, window=window)",
    },
    "conversion": {
        **usual("numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy"),
        **renamed(tensor="to_tensor"),
        **dict.fromkeys(("to/float", "to/half", "to/integer"), Binding("x.astype(dtype)", aka="astype")),
        "tensor/list": Binding("paddle.to_tensor(x.tolist(), dtype=x.dtype.name)", aka="to_tensor"),
        "tensor/tensors": Binding("paddle.to_tensor(list(x))", aka="to_tensor"),
        "dlpack": "paddle.utils.dlpack.from_dlpack(paddle.utils.dlpack.to_dlpack(x))",
        "save": "import io; file = io.BytesIO(); paddle.save(x, file); paddle.load(io.BytesIO(file.getvalue()))",
        "to_sparse": Binding("x.to_sparse_coo(x.ndim).to_dense()", aka="to_sparse_coo"),
    },
    "numbers": {
        **usual("""
            rsub/operator floor_divide/reflected remainder/reflected hardtanh/bound scale/factor add/factor fill/value
            full_like/value masked_fill/value pad/value sum/dtype nansum/dtype prod/dtype cumsum/dtype cumprod/dtype
            ones_like/dtype view/dtype
        """),
        "div/reflected": Binding(aka="divide"),
        "clamp/min": Binding(aka="clip"),
        "clamp/max": Binding(aka="clip"),
        "softmax/dtype": "F.softmax(x, -1, dtype=dtype)",
        "log_softmax/dtype": "F.log_softmax(x, -1, dtype=dtype)",
    },
    "special": {
        **usual("""
            swish swiglu eig hfftn ihfftn histogram_bin_edges diff/padded upsample zeropad2d softmax_with_cross_entropy
            npair_loss hsigmoid_loss sequence_mask shard_index
        """),
        "gammaln": "paddle.gammaln(x)",
        "lu_solve": "paddle.linalg.lu_solve(y, *paddle.linalg.lu(x))",
        "lu_unpack": "paddle.linalg.lu_unpack(*paddle.linalg.lu(x))",
        "ormqr": "paddle.linalg.ormqr(x, tau, y)",
        "istft": "paddle.signal.istft(x, 4, 2)",
        "histogramdd": "paddle.histogramdd(x, [2, 2], [-4, 4, -4, 4])[0]",
        "fractional_max_pool2d": "F.fractional_max_pool2d(x, 2, random_u=0.5)",
        "fractional_max_pool3d": "F.fractional_max_pool3d(x, 2, random_u=0.5)",
    },
    "namesakes": {
        **usual("""
            float double half long int short char cfloat cdouble bool bfloat16 float32 float64 float16 int64 int32 int16
            int8 complex64 complex128 cast item/float item/int item/bool detach as_strided copy atleast_1d atleast_2d
            positive isreal hsplit vsplit dsplit combinations view_as reduce_as view_as_complex argwhere ravel narrow
            permute matrix_transpose row_stack diagonal/linalg matmul/linalg repeat split_with_sizes msort negative
            greater true_divide bitwise_invert increment scatter_add scatter_reduce fill_diagonal_tensor
        """),
        **renamed(view_as_real_copy="view_as_real"),
        "type": Binding("x.to('float64')", aka="to"),
    },
    "creation": usual("""
        zeros ones full empty eye arange linspace logspace fftfreq rfftfreq tril_indices triu_indices new_zeros new_ones
        new_full new_empty empty_like asarray as_tensor from_numpy bernoulli poisson binomial multinomial random
        randint_like randint dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout
    """),
    "sparse": {
        **{f"sparse.{name}": f"paddle.sparse.{name}(sparse(x)).to_dense()" for name in KEEP_ZEROS.split()},
        # These take a dense operand only as a bias, which they add to what is stored.
        **{
            f"sparse.{name}": f"paddle.sparse.{name}(sparse(x), sparse(y)).to_dense()"
            for name in ("add", "subtract", "multiply")
        },
        "sparse.divide": "paddle.sparse.divide(sparse(x), 2.0).to_dense()",
        "sparse.pow": "paddle.sparse.pow(sparse(x), 2).to_dense()",
        "sparse.sum": "paddle.sparse.sum(sparse(x), dims).to_dense()",
        "sparse.sum/dtype": "paddle.sparse.sum(sparse(x), dims, dtype).to_dense()",
        "sparse.cast": "paddle.sparse.cast(sparse(x), None, dtype).to_dense()",
        "sparse.transpose": "paddle.sparse.transpose(sparse(x), [1, 0]).to_dense()",
        "sparse.reshape": "paddle.sparse.reshape(sparse(x), [1, -1]).to_dense()",
        "sparse.slice": "paddle.sparse.slice(sparse(x), [1], [0], [2]).to_dense()",
        "sparse_mask": "paddle.sparse.mask_as(y, x.to_sparse_coo(2)).to_dense()",
        "numpy/sparse": "sparse(x).numpy()",
        "sparse_coo_tensor": (
            "made = paddle.sparse.coalesce(paddle.sparse.sparse_coo_tensor(places, values, [3, 3])); "
            "paddle.sparse.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()"
        ),
        "sparse_csr_tensor": (
            "made = x.to_sparse_csr(); "
            "paddle.sparse.sparse_csr_tensor(made.crows(), made.cols(), made.values(), x.shape).to_dense()"
        ),
    },
    "modules": {
        **usual("Linear GroupNorm LayerNorm PReLU GRU LSTM TransformerEncoderLayer"),
        **renamed(Conv1d="Conv1D", Conv2d="Conv2D", Conv3d="Conv3D", ConvTranspose2d="Conv2DTranspose"),
        **renamed(BatchNorm1d="BatchNorm1D", BatchNorm2d="BatchNorm2D", InstanceNorm2d="InstanceNorm2D"),
        **renamed(RNN="SimpleRNN", MultiheadAttention="MultiHeadAttention"),
    },
}

BINDINGS = Bindings(
    function="paddle",
    functional="F",
    keywords={"dim": "axis", "eps": "epsilon"},
    tables=TABLES,
    modules=Modules(
        prefix="paddle.nn",
        made=(
            "paddle.seed({seed}); {name} = {maker}; "
            "[each.set_value(each.astype('bfloat16').astype('float32')) for each in {name}.parameters()]; "
            "{name}.to(dtype=x.dtype) if x.dtype != paddle.float32 else None; "
            "{name}.train() if training else {name}.eval()"
        ),
        frozen="[setattr(each, 'stop_gradient', True) for each in module.parameters()]",
        loaded="paddle.save(saved.state_dict(), file); module.set_state_dict(paddle.load(io.BytesIO(file.getvalue())))",
        calls={**dict.fromkeys(("RNN", "GRU", "LSTM"), "module(x)[0]"), "MultiheadAttention": "module(x, x, x)"},
    ),
    sparse_formats=("x.to_sparse_coo(x.ndim)", "x.to_sparse_csr()", "x.to_sparse_coo(1)"),
    differentiable_formats=("x.to_sparse_coo(x.ndim)",),
    views={
        "transpose": {"paddle.moveaxis(x, 0, -1)": "np.moveaxis(x, 0, -1)"},
        "slice": {"paddle.slice(x, [0], [1], [3])": "x[1:3]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
