"""The dashboard, and each of its views for use alone.

A view takes an `Ensemble` or an `Assessment`; or another view, whose result, selection and threshold it
then shares.

>>> import bnvar
>>> network = Network(bnvar.Ensemble.from_graphs([[("a", "b")], [("b", "c")]]))
>>> matrix = Covariance(network)
>>> matrix.selection = [("a", "b")]
>>> network.selection
[('a', 'b')]
"""

from bnvar.widgets._assessed import Calibration, Replication
from bnvar.widgets._coins import Test, TwoEdgeLab
from bnvar.widgets._comparison import ComparisonView as Comparison
from bnvar.widgets._controls import Controls
from bnvar.widgets._covariance import Bounds, Covariance, Spectrum
from bnvar.widgets._dashboard import Dashboard, explore
from bnvar.widgets._data import Data
from bnvar.widgets._effects import Effects
from bnvar.widgets._groups import Groups
from bnvar.widgets._measures import Convergence, Headline
from bnvar.widgets._network import Network

__all__ = [
    "Bounds",
    "Calibration",
    "Comparison",
    "Controls",
    "Convergence",
    "Covariance",
    "Dashboard",
    "Data",
    "Effects",
    "Groups",
    "Headline",
    "Network",
    "Replication",
    "Spectrum",
    "Test",
    "TwoEdgeLab",
    "explore",
]
