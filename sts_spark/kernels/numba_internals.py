"""Every use of numba's private names. `setup.py` caps numba at the newest release tested."""

import os
import pickle
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numba
import numpy as np
from numba import _dispatcher
from numba.core import codegen, compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

type_key: Callable[[tuple[Any, ...]], bytes] = _dispatcher.compute_fingerprint
"""Equal for arguments of equal types, and far quicker than finding those types."""

compiler_lock: Any = global_compiler_lock

# A child forked while another thread held the lock would wait for it for ever.
os.register_at_fork(
    before=compiler_lock.acquire,
    after_in_parent=compiler_lock.release,
    after_in_child=compiler_lock.release,
)


def type_of(value: Any) -> Any:
    """Read-only arrays count as writable, or each mix of the two would be compiled apart."""
    if isinstance(value, tuple):
        return numba.types.BaseTuple.from_types(list(map(type_of, value)), type(value))
    if isinstance(value, np.ndarray):
        if not value.flags.c_contiguous:
            raise TypeError("Kernels take contiguous arrays.")
        return numba.types.Array(numba.from_dtype(value.dtype), value.ndim, "C")
    return numba.typeof(value)


def machine() -> str:
    """What machine code depends on, beside its source."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    return f"{processor} {numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}"


def compile_kernel(function: Any, signature: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Numba would optimise every step, and then again in each caller. Here only the kernel is."""
    context = cpu_target.target_context
    context.refresh()
    generator = context.codegen()
    dispatcher = numba.njit(pipeline_class=_KernelCompiler, **options)(function)
    generator._library_class = _StepLibrary
    try:
        dispatcher.compile(signature)
    finally:
        del generator._library_class
    return dispatcher.overloads[signature]


def step_dispatcher(function: Any, options: dict[str, Any]) -> Any:
    """Numba would compile a step again for each constant that it is called with."""
    dispatcher = numba.njit(no_cpython_wrapper=True, **options)(function)
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda arguments, keywords: template(
        tuple(map(numba.types.unliteral, arguments)), keywords
    )
    return dispatcher


def dumps(compiled: Any) -> bytes:
    return pickle.dumps(compiled._reduce())


def loads(stored: bytes) -> Any:
    return compiler.CompileResult._rebuild(cpu_target.target_context, *pickle.loads(stored))


class _KernelLibrary(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _StepLibrary(_KernelLibrary):
    """Only ever linked into a kernel, so it needs no machine code of its own."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, _name: str) -> int:
        return 0


class _KernelCompiler(compiler.Compiler):
    def define_pipelines(self) -> Any:
        state = self.state
        state.library = _KernelLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().define_pipelines()
