"""What a model is, declared once for the Python functions, the commands' flags and the config.

The config imports this module, so it needs neither numpy nor pandas.
"""

from collections.abc import Callable, Iterable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any, Literal, Self, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

Covariance = Literal["full", "diagonal", "isotropic"]
Method = Literal["reml", "ml"]
Text = Annotated[str, Field(coerce_numbers_to_str=True)]
Result = TypeVar("Result")

MOST_FEATURES, MOST_SHARED = 9, 30


class ModelSpec(BaseModel):
    """The roles of a table's columns, and how the model is fitted."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    task: Text
    """The column that names the task."""
    response: Text
    """The column to predict."""
    features: list[Text] = Field([], max_length=MOST_FEATURES)
    """Columns whose coefficients vary by task."""
    shared: list[Text] = Field([], max_length=MOST_SHARED)
    """Columns with one coefficient for all tasks."""
    covariance: Covariance = "full"
    """How the coefficients vary together. Isotropic is the paper's model."""
    method: Method = "reml"
    """Restricted or plain maximum likelihood."""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """From a caller's arguments, in which a column may have any label. Errors are one line."""
        for name in given.keys() & {"task", "response"}:
            given[name] = str(given[name])
        for name in given.keys() & {"features", "shared"}:
            given[name] = list(map(str, as_list(given[name])))
        try:
            return cls(**given)
        except ValidationError as error:
            raise ValueError(cls._explain(error.errors()[0])) from None

    @classmethod
    def _explain(cls, error: Any) -> str:
        name, value = error["loc"][0], error["input"]
        if error["type"] == "too_long":
            return (
                f"The limit is {MOST_FEATURES} features and {MOST_SHARED} shared columns, but "
                f"{name} has {len(value)}."
            )
        if get_origin(kind := cls.model_fields[name].annotation) is Literal:
            return f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}."
        return f"{name}: {error['msg']}."

    def keywords(self) -> dict[str, Any]:
        """The arguments of `tasks.fit`, without the keys that a section of the config adds."""
        return {name: getattr(self, name) for name in ModelSpec.model_fields}


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def keyword(name: str, field: FieldInfo) -> Parameter:
    default = Parameter.empty if field.is_required() else field.default
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=field.annotation)


def spread_spec(
    function: Callable[..., Result],
    parameter: Callable[[str, FieldInfo], Parameter] = keyword,
    build: Callable[..., ModelSpec] = ModelSpec.of,
) -> Callable[..., Result]:
    """Put a keyword for each field in place of the argument `spec`, and of `{spec}` in the docs."""
    fields, own = ModelSpec.model_fields, signature(function)
    first, *rest = own.parameters.values()
    spread = [parameter(name, field) for name, field in fields.items()]
    others = [other.replace(kind=Parameter.KEYWORD_ONLY) for other in rest if other.name != "spec"]
    public = own.replace(parameters=[first, *spread, *others])

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Result:
        given = public.bind(*arguments, **keywords).arguments
        spec = build(**{name: given.pop(name) for name in fields if name in given})
        return function(**given, spec=spec)

    entries = "\n    ".join(
        f"{name}\n        {field.description}" for name, field in fields.items()
    )
    call.__doc__ = (function.__doc__ or "").replace("{spec}", entries)
    call.__annotations__ = {name: each.annotation for name, each in public.parameters.items()}
    call.__signature__ = public  # type: ignore[attr-defined]
    return call
