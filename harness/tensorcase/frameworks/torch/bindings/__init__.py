"""The built-in operators that torch has, and how it spells each."""

from __future__ import annotations

from ...bindings import Bindings, Modules, Table, usual
from . import activations, attention, convolution, losses, normalisation, optimizers, pooling, resampling

KEEP_ZEROS = "abs sin tan sinh tanh sqrt square log1p expm1 isnan asin atan asinh atanh neg deg2rad rad2deg"


def compressed(kind: str, outer: str, inner: str, blocks: str = "") -> str:
    """Return source that takes `x` apart in a compressed sparse format, and makes a tensor of the parts."""
    parts = f"made.{outer}_indices(), made.{inner}_indices(), made.values(), x.shape"
    return f"made = x.to_sparse_{kind}({blocks}); torch.sparse_{kind}_tensor({parts})"


TABLES: dict[str, Table] = {
    "activations": activations.TABLE,
    "losses": losses.TABLE,
    "convolution": convolution.TABLE,
    "pooling": pooling.TABLE,
    "resampling": resampling.TABLE,
    "normalisation": normalisation.TABLE,
    "attention": attention.TABLE,
    "optimizers": optimizers.TABLE,
    "unary": usual("""
        abs neg sign sgn signbit floor ceil round trunc frac reciprocal square sqrt rsqrt exp exp2 expm1 log log2 log10
        log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc sigmoid logit erf erfc erfinv lgamma
        digamma i0 i0e i1 i1e erfcx ndtr log_ndtr bessel_j0 bessel_j1 entr ndtri deg2rad rad2deg angle conj_physical
        real imag isnan isinf isfinite isposinf isneginf logical_not bitwise_not frexp nan_to_num polygamma mvlgamma
        clamp
    """),
    "binary": usual("""
        add sub mul div floor_divide remainder fmod pow float_power maximum minimum fmax fmin atan2 hypot copysign
        heaviside nextafter ldexp logaddexp logaddexp2 xlogy xlog1py igamma igammac rsub complex polar eq ne lt le gt ge
        isclose logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor bitwise_left_shift
        bitwise_right_shift gcd lcm add/alpha div/rounding lerp addcmul addcdiv clamp/tensors where
    """),
    "reductions": usual("""
        sum sum/whole mean mean/whole nansum nansum/whole nanmean nanmean/whole all all/whole any any/whole max/indices
        max/all amax argmax argmax/whole cummax min/indices min/all amin argmin argmin/whole cummin median median/whole
        nanmedian nanmedian/whole sum/axes mean/axes prod prod/whole var std std/whole var_mean std_mean aminmax
        logsumexp count_nonzero norm vector_norm dist mode quantile nanquantile trapezoid cumulative_trapezoid equal
        allclose cumsum cumprod logcumsumexp diff gradient sort sort/stable argsort msort topk kthvalue unique
        unique/axis unique_consecutive searchsorted bucketize isin bincount bincount/counts histc
    """),
    "indexing": usual("""
        getitem/integer getitem/slice getitem/index getitem/inner getitem/pair getitem/list getitem/mask setitem/integer
        setitem/slice setitem/index setitem/inner setitem/mask setitem/row-mask setitem/masked-update index_select
        gather take_along_dim take masked_select masked_fill masked_fill/tensor masked_scatter nonzero argwhere scatter
        scatter_add scatter_reduce index_add index_copy index_fill index_reduce index_put put select_scatter
        slice_scatter diagonal_scatter fill zero fill_diagonal copy embedding embedding_bag embedding_bag/weighted
        one_hot
    """),
    "shapes": {
        **usual("""
            reshape view flatten unflatten ravel squeeze unsqueeze transpose t permute moveaxis expand expand/keep
            broadcast_to expand_as broadcast_tensors tile repeat repeat_interleave repeat_interleave/each cat stack
            hstack vstack dstack column_stack split chunk tensor_split unbind narrow select flip fliplr flipud roll
            rot90 tril triu diag diagflat diagonal diag_embed block_diag cartesian_prod meshgrid atleast_3d unfold clone
            contiguous zeros_like ones_like full_like view_as_real view_as_complex pad pad/1d pad/3d pixel_shuffle
            pixel_unshuffle channel_shuffle
        """),
        "contiguous/channels_last": "x.contiguous(memory_format=torch.channels_last)",
    },
    "linalg": usual("""
        matmul matmul/vector matmul/row mm bmm mv dot vdot vecdot inner outer kron cross tensordot einsum trace addmm
        addmv addr baddbmm addbmm multi_dot linear bilinear cdist pdist cov corrcoef vander renorm matrix_power
        matrix_norm inv det slogdet logdet solve solve_triangular cholesky eigvalsh eigh cholesky_solve cholesky_inverse
        lu_factor qr svdvals svd pinv lstsq matrix_rank cond eigvals matrix_exp householder_product
    """),
    "fft": usual("""
        fft ifft rfft irfft hfft ihfft fft2 fftn ifft2 ifftn rfft2 rfftn irfft2 irfftn hfft2 ihfft2 fftshift ifftshift
        stft
    """),
    "conversion": {
        **usual("""
            type_as from_numpy as_tensor tensor numpy tolist item dlpack/to-numpy dlpack/from-numpy deepcopy
        """),
        **dict.fromkeys(("to/float", "to/half", "to/integer"), "x.to(getattr(torch, dtype))"),
        "tensor/list": "torch.tensor(x.tolist(), dtype=getattr(torch, x.dtype.name))",
        "dlpack": "import torch.utils.dlpack as dlpack; dlpack.from_dlpack(dlpack.to_dlpack(x))",
        "save": "import io; file = io.BytesIO(); torch.save(x, file); torch.load(io.BytesIO(file.getvalue()))",
        "to_sparse": "x.to_sparse().to_dense()",
    },
    "numbers": {
        **usual("""
            rsub/operator div/reflected floor_divide/reflected remainder/reflected clamp/min clamp/max clamp_min
            clamp_max hardtanh/bound add/factor addcmul/factor fill/value full_like/value masked_fill/value pad/value
        """),
        **{
            f"{name}/dtype": f"torch.{name}(x, -1, dtype=getattr(torch, dtype))"
            for name in ("sum", "nansum", "mean", "prod", "cumsum", "cumprod", "softmax", "log_softmax")
        },
        "ones_like/dtype": "torch.ones_like(x, dtype=getattr(torch, dtype))",
        "view/dtype": "x.view(getattr(torch, dtype))",
    },
    "special": {
        **usual("""
            bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 modified_bessel_k1
            scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0 airy_ai chebyshev_polynomial_t
            chebyshev_polynomial_u chebyshev_polynomial_v chebyshev_polynomial_w shifted_chebyshev_polynomial_t
            shifted_chebyshev_polynomial_u shifted_chebyshev_polynomial_v shifted_chebyshev_polynomial_w
            hermite_polynomial_h hermite_polynomial_he laguerre_polynomial_l legendre_polynomial_p gammaln zeta
            softmax/special log_softmax/special inv_ex solve_ex cholesky_ex lu_factor_ex lu/factors ldl_factor
            ldl_factor_ex triangular_solve eig svd/old polar/matrix matrix_sqrth tensorinv tensorsolve geqrf ormqr
            norm/linalg cross/linalg vander/linalg chain_matmul hfftn ihfftn istft histogram/edges histogramdd
            diff/padded segment_reduce conv_tbc max_pool1d_with_indices adaptive_max_pool1d_with_indices
            max_pool2d_with_indices adaptive_max_pool2d_with_indices max_pool3d_with_indices
            adaptive_max_pool3d_with_indices fractional_max_pool2d fractional_max_pool2d_with_indices
            fractional_max_pool3d fractional_max_pool3d_with_indices upsample upsample_nearest upsample_bilinear
            native_channel_shuffle fake_quantize_per_tensor_affine fake_quantize_per_channel_affine linear_cross_entropy
        """),
        "lu_solve/old": "torch.lu_solve(y, *torch.lu(x))",
        "lu_solve": "torch.linalg.lu_solve(*torch.linalg.lu_factor(x), y)",
        "lu_unpack": "torch.lu_unpack(*torch.linalg.lu_factor(x))",
        "ldl_solve": "torch.linalg.ldl_solve(*torch.linalg.ldl_factor(x), y)",
        "quantize_per_tensor": (
            "made = torch.quantize_per_tensor(x, 0.3, 16, torch.quint8); made.int_repr(), made.dequantize()"
        ),
    },
    "namesakes": {
        **usual("""
            alias_copy detach_copy diagonal_copy expand_copy narrow_copy permute_copy select_copy slice_copy split_copy
            split_with_sizes_copy squeeze_copy t_copy transpose_copy unbind_copy unfold_copy unsqueeze_copy view_copy
            unsafe_chunk unsafe_split float double half long int short char cfloat cdouble bool bfloat16 byte item/float
            item/int item/bool detach hash_tensor as_strided as_strided_copy cpu to_mkldnn atleast_1d atleast_2d
            positive isreal hsplit vsplit dsplit resolve_conj resolve_neg conj adjoint combinations nonzero_static
            unravel_index reshape_as view_as sum_to_size view_as_real_copy view_as_complex_copy
        """),
        "type": "x.type(torch.float64)",
    },
    "creation": {
        **usual("""
            zeros ones full empty eye arange range linspace logspace bartlett_window blackman_window hamming_window
            hann_window kaiser_window fftfreq rfftfreq tril_indices triu_indices new_zeros new_ones new_full new_empty
            new_tensor empty_like asarray bernoulli poisson normal multinomial uniform random randint_like randint
            dropout1d dropout2d dropout3d alpha_dropout feature_alpha_dropout feature_dropout
        """),
        "frombuffer": "torch.frombuffer(bytearray(x.tobytes()), dtype=torch.from_numpy(x.copy()).dtype)",
    },
    "sparse": {
        **{f"sparse.{name}": f"torch.{name}(sparse(x))" for name in KEEP_ZEROS.split()},
        **{f"sparse.{name}": f"torch.{name}(sparse(x), sparse(y)).to_dense()" for name in ("add", "sub", "mul")},
        # `sub` takes no dense operand.
        **{f"sparse.{name}/dense": f"torch.{name}(sparse(x), y).to_dense()" for name in ("add", "mul")},
        "sparse.pow": "sparse(x).pow(2)",
        "sparse.sum": "torch.sparse.sum(sparse(x), dims)",
        "sparse.sum/dtype": "torch.sparse.sum(sparse(x), dims, getattr(torch, dtype))",
        "sparse.cast": "sparse(x).to(getattr(torch, dtype))",
        "sparse.mm": "torch.sparse.mm(sparse(x), y)",
        "sparse.matmul": "sparse(x) @ y",
        "smm": "torch.smm(sparse(x), y).to_dense()",
        "hspmm": "torch.hspmm(sparse(x), y).to_dense()",
        "sparse.addmm": "torch.sparse.addmm(z, sparse(x), y)",
        "sspaddmm": "torch.sspaddmm(sparse(z), sparse(x), y)",
        "sparse.transpose": "sparse(x).t()",
        "sparse.slice": "sparse(x).narrow_copy(1, 0, min(2, x.shape[1]))",
        "sparse_mask": "y.sparse_mask(x.to_sparse()).to_dense()",
        "sparse.softmax": "torch.sparse.softmax(x.to_sparse(), dim).to_dense()",
        "sparse.log_softmax": "torch.sparse.log_softmax(x.to_sparse(), dim).to_dense()",
        "sparse_coo_tensor": (
            "made = torch.sparse_coo_tensor(places, values, [3, 3]).coalesce(); "
            "torch.sparse_coo_tensor(made.indices(), made.values(), [3, 3]).to_dense()"
        ),
        "sparse_compressed_tensor": (
            "made = x.to_sparse_csr(); parts = made.crow_indices(), made.col_indices(), made.values(); "
            "torch.sparse_compressed_tensor(*parts, x.shape, layout=made.layout)"
        ),
        "sparse_csr_tensor": compressed("csr", "crow", "col"),
        "sparse_csc_tensor": compressed("csc", "ccol", "row"),
        "sparse_bsr_tensor": compressed("bsr", "crow", "col", "1"),
        "sparse_bsc_tensor": compressed("bsc", "ccol", "row", "1"),
        "to_sparse_coo": "x.to_sparse_coo()",
        "crow_indices_copy": "torch.crow_indices_copy(x.to_sparse_csr())",
        "col_indices_copy": "torch.col_indices_copy(x.to_sparse_csr())",
    },
    "modules": {
        **usual(
            "Linear Conv1d Conv2d Conv3d ConvTranspose2d BatchNorm1d BatchNorm2d GroupNorm LayerNorm RMSNorm PReLU"
        ),
        **{name: f"torch.nn.{name}(width, 3, batch_first=True)" for name in ("RNN", "GRU", "LSTM")},
        "InstanceNorm2d": "torch.nn.InstanceNorm2d(width, affine=True, track_running_stats=True)",
        "MultiheadAttention": "torch.nn.MultiheadAttention(width, 2 - width % 2, batch_first=True)",
        "TransformerEncoderLayer": (
            "torch.nn.TransformerEncoderLayer(width, 2 - width % 2, 4, 0.0, 'gelu', batch_first=True)"
        ),
    },
}

BINDINGS = Bindings(
    function="torch",
    functional="F",
    placement="device=device",
    tables=TABLES,
    modules=Modules(
        prefix="torch.nn",
        made="torch.manual_seed({seed}); {name} = {maker}.bfloat16().to(device, x.dtype).train(training)",
        frozen="module.requires_grad_(False)",
        loaded="torch.save(saved.state_dict(), file); module.load_state_dict(torch.load(io.BytesIO(file.getvalue())))",
        calls={**dict.fromkeys(("RNN", "GRU", "LSTM"), "module(x)[0]"), "MultiheadAttention": "module(x, x, x)[0]"},
        image_states={"channels-last": "module.to(memory_format=torch.channels_last)"},
    ),
    sparse_formats=("x.to_sparse()", "x.to_sparse_csr()", "x.to_sparse_csc()", "x.to_sparse(1)", "x.to_sparse_bsr(1)"),
    views={
        "transpose": {"x.transpose(0, -1)": "x.swapaxes(0, -1)"},
        "narrow": {"x.narrow(-1, 1, 1)": "x[..., 1:2]"},
        "unsqueeze": {"x.unsqueeze(1)": "x[:, None]"},
    },
)
