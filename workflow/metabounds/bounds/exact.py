"""Rational arithmetic for formulas that square and divide values of any size.

In floats, a singular value of 1e-200 squares to zero. As fractions, nothing is lost on the way,
and only a result that is itself out of range becomes zero or infinity.
"""

import math
import sys
from fractions import Fraction


def exact(value: float) -> Fraction:
    return Fraction(float(value))


def rounded(value: Fraction) -> float:
    return math.inf if value > sys.float_info.max else float(value)
