from .sinusoids import Sinusoids as Sinusoids
