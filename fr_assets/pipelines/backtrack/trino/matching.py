"""Whether a call's arguments fit a signature, and to which types they must be widened for it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from fr_assets.pipelines.backtrack.trino.definitions import Parameter, Signature
from fr_assets.pipelines.backtrack.trino.types import UNKNOWN, Type, common_type, parse_type, widened, with_defaults
from fr_assets.pipelines.backtrack.trino.values import Lambda, UntypedLambda, Value

Variables = dict[str, Type]
# A lambda's result may widen its own parameter, as the state of `reduce` does. A decimal would grow without end.
MAX_WIDENINGS = 3


class MismatchError(Exception):
    pass


@dataclass(frozen=True)
class Argument:
    parameter: Parameter
    given: Value | Lambda
    # For a lambda, the type that its body must have.
    wanted: Type


@dataclass(frozen=True)
class Match:
    arguments: list[Argument]
    variables: Variables

    def result_type(self, returns: str) -> Type:
        of_parameter = {each.parameter.name: each.wanted for each in self.arguments}
        written, _, model = returns.partition(" LIKE ")
        if model:
            return replace(parse_type(written), precision=of_parameter[model].precision or 0)
        return of_parameter.get(written) or with_defaults(_filled(parse_type(written), UNKNOWN, self.variables))


def match(signature: Signature, given: Sequence[Value | UntypedLambda]) -> Match | None:
    parameters = list(signature.parameters)
    for position, parameter in enumerate(signature.parameters):
        if parameter.repeats:
            parameters[position:position] = [parameter] * (len(given) - len(parameters))
    if len(parameters) != len(given):
        return None
    try:
        return _match(list(zip(parameters, given, strict=True)))
    except MismatchError:
        return None


def _match(pairs: Sequence[tuple[Parameter, Value | UntypedLambda]]) -> Match:
    variables: Variables = {}
    patterns = [_choose_pattern(parameter, given, variables) for parameter, given in pairs]
    lambdas: dict[int, Lambda] = {}
    for _ in range(MAX_WIDENINGS):
        settled = True
        for position, ((_, given), pattern) in enumerate(zip(pairs, patterns, strict=True)):
            if isinstance(given, UntypedLambda):
                taken = _lambda_parameters(pattern, variables)
                lambdas[position] = given.translate(taken)
                _bind(pattern.items[-1], lambdas[position].body.type, variables)
                settled &= taken == _lambda_parameters(pattern, variables)
        if settled:
            break
    arguments = []
    for position, ((parameter, given), pattern) in enumerate(zip(pairs, patterns, strict=True)):
        if isinstance(given, Value):
            arguments.append(Argument(parameter, given, _filled(pattern, given.type, variables)))
        else:
            typed = lambdas[position]
            arguments.append(Argument(parameter, typed, _filled(pattern.items[-1], typed.body.type, variables)))
    if any(_is_excluded(each) for each in arguments):
        raise MismatchError
    return Match(arguments, variables)


def _lambda_parameters(pattern: Type, variables: Variables) -> tuple[Type, ...]:
    return tuple(with_defaults(_filled(item, UNKNOWN, variables)) for item in pattern.items[:-1])


def _is_excluded(argument: Argument) -> bool:
    """True if another argument has widened a restricted variable beyond the types that it allows."""
    parameter = argument.parameter
    return bool(parameter.variable) and all(each.name != argument.wanted.name for each in parameter.patterns)


def _choose_pattern(parameter: Parameter, given: Value | UntypedLambda, variables: Variables) -> Type:
    if isinstance(given, UntypedLambda):
        if (first := parameter.patterns[0]).name != "function" or len(first.items) != given.parameter_count + 1:
            raise MismatchError
        return first
    if parameter.constant and given.constant is None:
        raise MismatchError
    if parameter.patterns[0].name == "any":
        return given.type
    fitting = [each for each in parameter.patterns if _is_variable(each) or widened(given.type, each.name)]
    if not fitting or fitting[0].name == "function":
        raise MismatchError
    pattern = next((each for each in fitting if each.name == given.type.name), fitting[0])
    if parameter.variable:
        _bind(Type(parameter.variable), _filled(pattern, given.type, variables), variables)
        return Type(parameter.variable)
    _bind(pattern, given.type, variables)
    return pattern


def _is_variable(pattern: Type) -> bool:
    return len(pattern.name) == 1


def _bind(pattern: Type, given: Type, variables: Variables) -> None:
    """Widens the pattern's variables so that they take the given type."""
    if _is_variable(pattern):
        if not (common := common_type([variables.get(pattern.name, UNKNOWN), given])):
            raise MismatchError
        variables[pattern.name] = common
    elif given != UNKNOWN:
        if not widened(given, pattern.name) or len(pattern.items) not in (0, len(given.items)):
            raise MismatchError
        for inner, item in zip(pattern.items, given.items, strict=False):
            _bind(inner, item, variables)


def _filled(pattern: Type, given: Type, variables: Variables) -> Type:
    """The pattern as a type. What it leaves open, such as a precision, comes from the given type."""
    if _is_variable(pattern):
        return variables.get(pattern.name, UNKNOWN)
    if pattern.items:
        inside = zip(pattern.items, given.items or [UNKNOWN] * len(pattern.items), strict=True)
        items = tuple(_filled(inner, item, variables) for inner, item in inside)
        return replace(pattern, items=items, fields=given.fields or pattern.fields)
    return pattern if pattern.precision is not None else widened(given, pattern.name) or pattern
