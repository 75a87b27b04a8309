"""How a bound declines a problem that it does not cover."""


class OutsideAssumptions(ValueError):
    """The statement does not cover these arguments. The message names the assumption."""


def require(condition: bool, assumption: str) -> None:
    if not condition:
        raise OutsideAssumptions(f"The bound needs {assumption}.")
