"""Does bagging help, with which learner, and how few members are enough?

The names in ``__all__`` are the public interface; every submodule is internal. They are listed in
``__init__.pyi`` and load on first use, so that the command line starts without Numba or
scikit-learn.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
