"""How far can I trust the network I just learned?

Resample a table, learn a network from each resample, and study the edges as a multivariate Bernoulli
variable.

>>> import bnvar
>>> ensemble = bnvar.bootstrap(bnvar.examples.sample("sprinkler", rows=1000, seed=0), "hc", seed=0)
>>> ensemble.probability([("rain", "wet")])
1.0
"""

import lazy_loader as _lazy

# The public names are listed in __init__.pyi. Each is imported when it is first used.
__getattr__, __dir__, __all__ = _lazy.attach_stub(__name__, __file__)
