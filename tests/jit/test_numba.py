"""The private parts of Numba that bagwise.jit relies on. A new Numba may drop any of them."""

import pkgutil
import re
from pathlib import Path

import numba
import numpy as np
import pytest

import bagwise
from bagwise.jit import inlined, kernel

PRIVATE_NAMES = [
    "llvmlite.binding:ModulePassManager.add_refprune_pass",
    "llvmlite.binding:ModulePassManager.add_sroa_pass",
    "numba.core.caching:NullCache.load_overload",
    "numba.core.caching:NullCache.save_overload",
    "numba.core.cgutils:get_item_pointer2",
    "numba.core.cgutils:get_or_insert_function",
    "numba.core.cgutils:unpack_tuple",
    "numba.core.codegen:CodeLibrary.codegen",
    "numba.core.codegen:CodeLibrary.has_dynamic_globals",
    "numba.core.codegen:JITCPUCodegen._pass_builder",
    "numba.core.codegen:JITCPUCodegen.magic_tuple",
    "numba.core.codegen:JITCodeLibrary._finalize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_final_module",
    "numba.core.codegen:JITCodeLibrary._optimize_functions",
    "numba.core.codegen:JITCodeLibrary.add_ir_module",
    "numba.core.codegen:JITCodeLibrary.enable_object_caching",
    "numba.core.codegen:JITCodeLibrary.get_pointer_to_function",
    "numba.core.compiler:Compiler.compile_extra",
    "numba.core.compiler:Compiler.define_pipelines",
    "numba.core.compiler:Flags.forceinline",
    "numba.core.compiler:Flags.no_cpython_wrapper",
    "numba.core.compiler:CompileResult._rebuild",
    "numba.core.compiler:CompileResult._reduce",
    "numba.core.config:BOUNDSCHECK",
    "numba.core.config:CACHE_DIR",
    "numba.core.config:OPT",
    "numba.core.cpu:CPUContext.enable_boundscheck",
    "numba.core.cpu:CPUContext.make_array",
    "numba.core.cpu:CPUTargetOptions._nrt",
    "numba.core.cpu:CPUTargetOptions.no_cfunc_wrapper",
    "numba.core.registry:CPUDispatcher._numba_type_",
    "numba.core.runtime.nrt:rtsys.initialize",
    "numba.core.serialize:dumps",
    "numba.core.sigutils:normalize_signature",
]
ADVICE = f"Numba {numba.__version__} has changed. Adapt bagwise/jit, or cap Numba's version."


@pytest.mark.parametrize("name", PRIVATE_NAMES)
def test_numba_still_has(name):
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        pytest.fail(f"{name} is gone. {ADVICE}")


def test_a_dispatcher_still_keeps_its_cache_where_we_put_ours():
    dispatcher = numba.njit(lambda: 0)
    assert isinstance(getattr(dispatcher, "_cache", None), numba.core.caching.NullCache), ADVICE


def test_borrowing_still_turns_reference_counting_off():
    @inlined
    def size():
        return len(np.empty(3))

    with pytest.raises(Exception, match="NRT"):
        kernel(lambda: size())()


def test_a_kernel_serves_both_kernels_and_python():
    @inlined
    def double(x):
        return 2 * x

    assert (kernel(lambda x: double(x) + 1)(3), double(3)) == (7, 6)


def test_no_other_package_reaches_into_numba():
    root = Path(bagwise.__file__).parent
    imports = re.compile(r"^\s*(?:from|import) (?:numba|llvmlite).*", re.MULTILINE)
    found = {
        line.strip()
        for path in root.rglob("*.py")
        if path.parent != root / "jit"
        for line in imports.findall(path.read_text(encoding="utf-8"))
    }
    assert found <= {"from numba.core import event"}  # Documented, despite its path.
