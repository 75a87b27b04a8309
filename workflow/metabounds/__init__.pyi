from .linear.model import HierarchicalModel as HierarchicalModel
