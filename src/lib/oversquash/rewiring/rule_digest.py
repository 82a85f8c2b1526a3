"""A digest of a user's rule and of all that it reads, by which PyG's cache tells one rule from another."""

import dis
import hashlib
import sys
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType, ModuleType

import numpy as np

# Their names say what they compute. Any other module may hold settings, or be edited.
_LIBRARIES = {"networkx", "numpy", "scipy", "pandas", "torch", "torch_geometric", "oversquash"}
_LIBRARIES |= {"builtins", "collections", "functools", "heapq", "itertools", "math", "operator"}
_READ_ANYTHING = {"open", "input", "eval", "exec", "globals", "__import__"}
_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)


def digest(rule: Callable[..., object]) -> str:
    """Identify a function by its code and the values it reads. If one cannot be known, nothing matches."""
    return hashlib.sha256(repr(_described(rule, [])).encode()).hexdigest()[:16]


def _unknown() -> str:
    return uuid.uuid4().hex


def _module(name: str) -> str:
    return name if name.partition(".")[0] in _LIBRARIES else _unknown()


def _read_by(code: CodeType, namespace: dict[str, object]) -> Iterator[object]:
    """Yield the globals that this code loads and the modules that it imports, inner functions included."""
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname == "IMPORT_NAME":
            yield _module(name)
        elif instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield _unknown() if name in _READ_ANYTHING else namespace.get(name)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _read_by(constant, namespace)


def _parts(value: object) -> list[object] | None:
    """Return the values that make up this one, or None if it is of no kind that we can see into."""
    # A subclass may hold more than its items, so the types must be exactly these.
    if type(value) is list or type(value) is tuple:
        return list(value)
    if type(value) is set or type(value) is frozenset:
        return sorted(value, key=repr)
    if type(value) is dict:
        return [*value, *value.values()]
    if (type(value) is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        return [str(value.dtype), value.shape, value.tobytes()]
    if type(value) is partial:
        return [value.func, value.args, value.keywords]
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_varnames, value.co_consts]
    if isinstance(value, FunctionType):
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        read = list(_read_by(value.__code__, value.__globals__))
        return [value.__code__, value.__defaults__, value.__kwdefaults__, vars(value), enclosed, read]
    return None


def _described(value: object, seen: list[object]) -> object:
    """Return a value as nested text and numbers."""
    if type(value) in _PLAIN:
        return value
    if isinstance(value, ModuleType):
        return "module", _module(value.__name__)
    module, name = str(getattr(value, "__module__", "")), str(getattr(value, "__name__", ""))
    if module.partition(".")[0] in _LIBRARIES and getattr(sys.modules.get(module), name, None) is value:
        return module, name
    for depth, outer in enumerate(seen):
        if outer is value:  # such as a function that calls itself
            return "again", depth
    parts = _parts(value)
    if parts is None:
        return _unknown()
    return type(value).__name__, [_described(part, [*seen, value]) for part in parts]
