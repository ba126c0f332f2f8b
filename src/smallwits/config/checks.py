"""Validates config values against a constructor's annotations, so no schema repeats the types."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any, get_args, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from smallwits.core.bounds import ConfigKey
from smallwits.core.errors import UserError, unknown_key

LENIENT = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def parameters(cls: Callable[..., object]) -> dict[str, Any]:
    """The named parameters of a constructor or a function, and their annotations."""
    function = cls if inspect.isfunction(cls) else cls.__init__
    try:
        hints = get_type_hints(function, include_extras=True)
    except NameError as error:
        raise UserError(
            f"the annotations of {cls.__name__} are read to check its settings, but {error};"
            " import that outside any TYPE_CHECKING block"
        ) from None
    return {
        name: hints.get(name, Any)
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }


def checked(
    cls: Callable[..., object],
    values: Mapping[str, Any],
    prefix: str = "",
    supplied: Collection[str] = (),
) -> dict[str, Any]:
    """Validates `values` as keyword arguments for `cls`.

    `prefix` goes before a key in an error. `supplied` names the arguments that the caller adds.
    """
    hints, signature = parameters(cls), inspect.signature(cls).parameters
    names = {_config_key(name, hint): name for name, hint in hints.items() if name not in supplied}
    arguments = {}
    for key, value in values.items():
        if key not in names and key in inspect.get_annotations(cls).keys() - hints.keys():
            raise UserError(
                f"{cls.__name__} declares {key}, but its constructor does not take it;"
                " put @dataclass(kw_only=True, eq=False) above the class"
            )
        if key not in names:
            raise unknown_key(f"{prefix}{key}", names)
        arguments[names[key]] = checked_value(f"{prefix}{key}", value, hints[names[key]])
    for key, name in names.items():
        if key not in values and signature[name].default is inspect.Parameter.empty:
            raise UserError(f"{prefix}{key} is missing; give it a value")
    return arguments


def _config_key(name: str, hint: Any) -> str:
    return next((note.name for note in get_args(hint) if isinstance(note, ConfigKey)), name)


def checked_value(key: str, value: Any, hint: Any) -> Any:
    try:
        valid = TypeAdapter(hint, config=LENIENT).validate_python(value)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].replace("Input should", "it should")
        reason = reason.replace("a valid list", f'a list, as in "{key}=[{value}]"')
        raise UserError(f"{key}={value} is not valid: {reason}") from None
    if isinstance(value, bool) and not isinstance(valid, bool):
        raise UserError(f"{key}={str(value).lower()} is not valid: it should be a number")
    return valid
