"""A public function's parameters, declared once in its signature.

A parameter is `Annotated[type, Help(...), Within(...)]`. The type checker, the check of each call,
the docstring and the subcommand all come from that. Options that many functions share are the
fields of a `TypedDict`, which a function takes as `**reading: Unpack[...]`.
"""

import inspect
import os
import re
import textwrap
from annotationlib import Format
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property, wraps
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    TypeAliasType,
    get_args,
    get_origin,
    get_type_hints,
)

from setwise.base import checks

#: Those arguments of the innermost public call that may name its input files.
path_arguments: ContextVar[list[object]] = ContextVar("path_arguments")

_FIRST_SECTION = re.compile(r"\n\n(?=\w+\n-{4,}\n)")


@dataclass(frozen=True)
class Help:
    """What a parameter means. Of several on one parameter, the last counts."""

    text: str
    #: Other words for the command line, where it takes something else.
    command: str | None = None
    #: What stands for the value in the command's help.
    metavar: str | None = None
    #: Whether the command takes it any number of times.
    repeats: bool = False


@dataclass(frozen=True)
class Within:
    """The bounds of a number, or of each of several. Both are allowed."""

    least: float
    most: float = checks.LARGEST_WHOLE


@dataclass(frozen=True)
class Parameter:
    name: str
    default: object
    is_keyword: bool
    #: The members of its union, without `None`.
    types: tuple[Any, ...]
    may_be_none: bool
    help: Help
    bounds: Within | None

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @cached_property
    def choices(self) -> tuple[str, ...]:
        literals = (member for member in self.types if get_origin(member) is Literal)
        return tuple(choice for literal in literals for choice in get_args(literal))

    @cached_property
    def is_choice(self) -> bool:
        return all(get_origin(member) is Literal for member in self.types)

    @cached_property
    def may_be_path(self) -> bool:
        """Any other parameter, such as a method or a column, names a file only by chance."""
        return os.PathLike[str] in self.types

    def checked(self, value: object) -> object:
        """The value as the plain type that was declared, or an error that names the parameter."""
        if value is None and self.may_be_none:
            return value
        if self.is_choice:
            return checks.choice(self.name, value, self.choices)
        if self.types == (bool,):
            return checks.flag(self.name, value)
        if self.types[0] in (str, Sequence[str]) and set(self.types) <= {str, Sequence[str]}:
            return checks.names(self.name, value, several=Sequence[str] in self.types)
        if self.bounds is None or (isinstance(value, str) and value in self.choices):
            return value
        return self._checked_numbers(value, self.bounds)

    def _checked_numbers(self, value: object, bounds: Within) -> object:
        declared = self.types[0]
        if declared is float:
            return checks.number(self.name, value, bounds.least, bounds.most)
        if get_origin(declared) not in (tuple, Iterable):
            return checks.whole(self.name, value, bounds.least, bounds.most)
        count = len(get_args(declared)) if get_origin(declared) is tuple else None
        items = checks.several(self.name, value, count)
        return tuple(checks.whole(self.name, item, bounds.least, bounds.most) for item in items)


@dataclass(frozen=True)
class Declaration:
    #: The docstring down to its first section.
    summary: str
    parameters: tuple[Parameter, ...]
    returns: object


def declaration_of(function: Callable[..., object]) -> Declaration:
    return function.declaration  # type: ignore[attr-defined]


def public[**Arguments, Returned](
    function: Callable[Arguments, Returned],
) -> Callable[Arguments, Returned]:
    """Check each call against the declared parameters, and list them in the docstring."""
    # matplotlib's types are named in annotations, but not imported.
    own = inspect.signature(function, annotation_format=Format.FORWARDREF)
    spelt_out = list(_spelt_out(own.parameters.values()))
    parameters = {one.name: _declared(one) for one in spelt_out if one.name not in ("self", "cls")}
    # The docstring says what each parameter takes, so `help` shows only names and defaults.
    signature = inspect.Signature([one.replace(annotation=one.empty) for one in spelt_out])
    path_names = [name for name, parameter in parameters.items() if parameter.may_be_path]

    @wraps(function)
    def checking(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        for name, value in call.arguments.items():
            if name in parameters:
                call.arguments[name] = parameters[name].checked(value)
        token = path_arguments.set([call.arguments.get(name) for name in path_names])
        try:
            return function(*call.args, **call.kwargs)
        finally:
            path_arguments.reset(token)

    summary, *sections = _FIRST_SECTION.split(inspect.getdoc(function) or "", maxsplit=1)
    checking.__doc__ = "\n\n".join([summary, _documented(parameters.values()), *sections])
    declaration = Declaration(summary, tuple(parameters.values()), own.return_annotation)
    vars(checking).update(declaration=declaration, __signature__=signature)
    return checking


def _spelt_out(parameters: Iterable[inspect.Parameter]) -> Iterator[inspect.Parameter]:
    """A shared option is `None` unless it is given, or `False` if it is a flag."""
    for parameter in parameters:
        if parameter.kind is not parameter.VAR_KEYWORD:
            yield parameter
            continue
        [shared] = get_args(parameter.annotation)
        for name, declared in get_type_hints(shared, include_extras=True).items():
            default = False if get_args(declared)[0] is bool else None
            yield parameter.replace(
                name=name, kind=parameter.KEYWORD_ONLY, default=default, annotation=declared
            )


def _declared(parameter: inspect.Parameter) -> Parameter:
    if get_origin(parameter.annotation) is not Annotated:
        raise TypeError(f"The public parameter {parameter.name} has no Help.")
    declared, *marks = get_args(parameter.annotation)
    members = tuple(dict.fromkeys(_members_of(declared)))
    latest = {type(mark): mark for mark in marks}
    return Parameter(
        name=parameter.name,
        default=parameter.default,
        is_keyword=parameter.kind is parameter.KEYWORD_ONLY,
        types=tuple(member for member in members if member is not NoneType),
        may_be_none=NoneType in members,
        help=latest[Help],
        bounds=latest.get(Within),
    )


def _members_of(declared: Any) -> Iterator[Any]:
    if isinstance(declared, TypeAliasType):
        yield from _members_of(declared.__value__)
    elif isinstance(declared, UnionType):
        for member in get_args(declared):
            yield from _members_of(member)
    else:
        yield declared


def _documented(parameters: Iterable[Parameter]) -> str:
    lines = ["Parameters", "----------"]
    for parameter in parameters:
        choices = ", ".join(map(repr, parameter.choices))
        lines.append(f"{parameter.name} : {{{choices}}}" if parameter.is_choice else parameter.name)
        lines.append(textwrap.indent(textwrap.fill(parameter.help.text, 88), "    "))
    return "\n".join(lines)
