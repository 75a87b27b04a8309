from . import bounds as bounds
from . import families as families
from . import learners as learners
from . import tasks as tasks
from .comparison.compare import compare as compare
from .families.optimum.bracket import optimal_risk as optimal_risk
from .linear.model import HierarchicalModel as HierarchicalModel
