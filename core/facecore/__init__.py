"""3D face recognition without a window.

>>> import facecore
>>> for ranking in facecore.rank("queries", "gallery", top=5):  # doctest: +SKIP
...     print(ranking.query, ranking.matches[0].name)
"""

import lazy_loader

# The names are listed in __init__.pyi. Each loads when first used, so a part costs only its own imports.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
