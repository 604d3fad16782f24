"""The ufuncs whose own loops kernels call, since numpy's last bit may differ from the C library's."""

import functools

UNARY = ("exp", "expm1", "log", "log10", "log2", "log1p", "sin", "cos", "tan", "arcsin", "arccos", "arctan")
NAMES = (*UNARY, "arctan2", "power")


@functools.cache
def lend_to_kernels() -> None:
    import numpy

    from firesteel.loader import native

    for number, name in enumerate(NAMES):
        ufunc = getattr(numpy, name)
        _, call_info = ufunc._resolve_dtypes_and_context((numpy.dtype("float64"),) * ufunc.nargs)
        ufunc._get_strided_loop(call_info)
        native.lend_numpy_loop(number, call_info)
