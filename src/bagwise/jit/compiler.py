"""How a kernel becomes machine code, in little over half of Numba's usual time.

Numba gives every function a Python wrapper, optimises it and generates its machine code, and then
repeats the last two inside each caller, up the whole call tree. Here a kernel has two forms. As a
*callee* it is only translated to LLVM. As an *entry point*, called from Python, it is linked with
its callees, optimised once, and cached.
"""

import gc
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from llvmlite import binding
from numba import types
from numba.core import codegen, compiler, registry

from bagwise.jit.cache import KernelCache

# Full fastmath would also assume away NaN, which marks missing values.
_REORDERING = {"reassoc", "contract", "arcp", "nsz"}
_Library: Any = codegen.JITCodeLibrary
_Compiler: Any = compiler.Compiler
_Dispatcher: Any = registry.CPUDispatcher


class KernelOptions(NamedTuple):
    """As `kernel` describes them."""

    inline: bool
    reorder: bool
    borrow: bool
    unroll: bool


class Kernel(_Dispatcher):
    """Python calls this dispatcher. Other kernels are given the one of its callee form."""

    def __init__(self, function: Any, options: KernelOptions) -> None:
        target: dict[str, Any] = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}
        target |= {"error_model": "numpy"}
        target |= {"fastmath": _REORDERING} if options.reorder else {}
        target |= {"_nrt": False} if options.borrow else {}
        self.options = options
        self._callee = _Dispatcher(function, {}, target, partial(_Pipeline, options, True))
        super().__init__(function, {}, target, partial(_Pipeline, options, False))
        self._cache = KernelCache(self)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)


class _Pipeline(_Compiler):
    def __init__(self, options: KernelOptions, is_callee: bool, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._options, self._is_callee = options, is_callee

    def define_pipelines(self) -> Any:
        # Set this late, flags are not inherited by `min` or `np.empty`, which then compile once.
        state = self.state
        state.flags.no_cpython_wrapper = self._is_callee
        state.flags.forceinline = self._is_callee and self._options.inline
        library = _CalleeLibrary if self._is_callee else _EntryLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.unroll = self._options.unroll
        state.library.enable_object_caching()
        return super().define_pipelines()

    def compile_extra(self, function: Any) -> Any:
        was_collecting = gc.isenabled()
        gc.disable()  # It would take a tenth of the time, and find little.
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()


class _EntryLibrary(_Library):
    def add_ir_module(self, module: Any) -> None:
        for function in () if self.unroll else module.functions:
            if not function.is_declaration:
                function.attributes.add("optsize")
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Only shrink the code, which the entry point's optimisation will go over again."""
        module.data_layout = self._codegen._data_layout
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_refprune_pass()
        passes.run(module, self._codegen._pass_builder())

    def _optimize_final_module(self) -> None:
        # Private callees lose their unused arguments: a tuple of arrays is dozens of them.
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr and function.name[:3] == "_ZN":
                function.linkage = "internal"
        super()._optimize_final_module()


class _CalleeLibrary(_EntryLibrary):
    """It has no machine code, and so no addresses."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0
