"""Exact, fast graph curvature and rewiring. ``__init__.pyi`` lists the names, which load when first used."""

from pkgutil import iter_modules

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)

# The packages are left out, so that `from oversquash import *` does not import PyTorch.
_packages = {module.name for module in iter_modules(__path__)}
__all__ = [name for name in _names if name not in _packages]
