from .backtesting.holdout import backtest as backtest
from .dataset import DataWarning as DataWarning
from .files.reading import read_table as read_table
from .fitting.estimation import fit as fit
from .model import FittedModel as FittedModel
from .planning.plans import forecast as forecast
from .planning.plans import plan as plan
from .prediction.new_tasks import predict as predict
