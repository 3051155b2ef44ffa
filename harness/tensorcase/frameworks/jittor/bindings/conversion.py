"""How Jittor spells casts and conversions."""

from __future__ import annotations

from ...bindings import Binding, Table, usual

_CAST = Binding(aka="cast", lacks="copy")

TABLE: Table = {
    **usual("type_as numpy tolist item deepcopy"),
    "to/float": _CAST._replace(refuses={"dtype": ["complex64", "complex128"]}),
    "to/half": _CAST._replace(refuses={"dtype": ["bfloat16"]}),  # its Vars of that dtype are not swept
    "to/integer": _CAST,
    "to/signed": Binding(aka="cast"),
    "tensor": Binding("jt.array64(x)", aka="array"),
    "tensor/dtype": Binding(aka="array", refuses={"dtype": ["complex64"]}),
    "tensor/list": Binding("jt.array(x.tolist(), x.dtype.name)", aka="array"),
    # It saves only to a path.
    "save": Binding(
        "import tempfile; folder = tempfile.TemporaryDirectory(); path = folder.name + '/x.pkl'; "
        "jt.save(x, path); jt.load(path)",
        lacks="protocol zipped weights_only",
    ),
}
