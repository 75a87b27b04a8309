from .polynomials import Polynomials as Polynomials
from .sinusoids import Sinusoids as Sinusoids
from .varying_sinusoids import VaryingSinusoids as VaryingSinusoids
