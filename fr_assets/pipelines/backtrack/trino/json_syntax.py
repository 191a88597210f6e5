"""Parses the SQL/JSON functions, which have keywords among their arguments, into plain calls.

Each keyword clause becomes a literal argument, with its default if it is left out: see `functions/sql_json.sql`.
"""

from collections.abc import Callable

from sqlglot import Parser, TokenType, exp

# The results of these are taken as JSON, not as strings, by a function around them.
WRITING_JSON = ("json_array", "json_object", "json_query")


def _call(name: str, *arguments: exp.Expr | str | bool) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=[exp.convert(each) for each in arguments])


def _choice(parser: Parser, choices: tuple[str, ...], after: str = "") -> str:
    """The choice that comes next and is followed by the words in `after`, or else the first."""
    return next((each for each in choices if parser._match_text_seq(*f"{each} {after}".split())), choices[0])


def _expression(parser: Parser) -> exp.Expr:
    if not (found := parser._parse_disjunction()):
        parser.raise_error("Expected an expression")
    return found or exp.Null()


def _has_format(parser: Parser) -> bool:
    found = bool(parser._match_text_seq("FORMAT", "JSON"))
    parser._match_text_seq("ENCODING", "UTF8")
    return found


def _item(parser: Parser, scalar: str = "json item") -> exp.Expr:
    """A call that gives a value as JSON text."""
    value = _expression(parser)
    is_json = _has_format(parser) or (isinstance(value, exp.Anonymous) and value.name in WRITING_JSON)
    return _call("json document" if is_json else scalar, value)


def _returning(parser: Parser) -> exp.Cast:
    """A NULL of the result's type."""
    kind = parser._parse_types() if parser._match_text_seq("RETURNING") else None
    _has_format(parser)
    return exp.Cast(this=exp.Null(), to=kind or exp.DataType.build("varchar"))


def _path_arguments(parser: Parser) -> list[exp.Expr]:
    """The input, the path, and the names and values of PASSING."""
    text = _expression(parser)
    _has_format(parser)
    if not (path := parser._match(TokenType.COMMA) and parser._parse_string()):
        parser.raise_error("Expected a JSON path")
    if parser._match(TokenType.ALIAS):
        parser._parse_id_var()
    passed: list[exp.Expr] = []
    while parser._match_text_seq("," if passed else "PASSING"):
        value = _item(parser, "json parameter")
        if not isinstance(name := parser._match(TokenType.ALIAS) and parser._parse_id_var(), exp.Identifier):
            parser.raise_error("Expected AS and a name")
        else:
            passed += [exp.Literal.string(name.name if name.quoted else name.name.upper()), value]
    return [_call("json input", text), path or exp.Null(), _call("array", *passed)]


def _exists(parser: Parser) -> exp.Expr:
    arguments = _path_arguments(parser)
    return _call("json_exists", *arguments, _choice(parser, ("FALSE", "TRUE", "UNKNOWN", "ERROR"), "ON ERROR"))


def _query(parser: Parser) -> exp.Expr:
    arguments, returning = _path_arguments(parser), _returning(parser)
    wrapper = _choice(parser, ("WITHOUT", "WITH CONDITIONAL", "WITH UNCONDITIONAL", "WITH"))
    _choice(parser, ("ARRAY WRAPPER", "WRAPPER"))
    quotes = _choice(parser, ("KEEP", "OMIT"), "QUOTES")
    parser._match_text_seq("ON", "SCALAR", "STRING")
    outcomes = ("NULL", "ERROR", "EMPTY ARRAY", "EMPTY OBJECT")
    on_empty, on_error = _choice(parser, outcomes, "ON EMPTY"), _choice(parser, outcomes, "ON ERROR")
    return _call("json_query", _call("json query", *arguments, wrapper, quotes, on_empty, on_error), returning)


def _value(parser: Parser) -> exp.Expr:
    arguments, returning = _path_arguments(parser), _returning(parser)
    outcomes: list[exp.Expr | bool] = []
    for event in ("EMPTY", "ERROR"):
        start = parser._index
        default = _expression(parser) if parser._match_text_seq("DEFAULT") else None
        if not default or not parser._match_text_seq("ON", event):
            parser._retreat(start)
            default = None
        outcomes += [_choice(parser, ("NULL", "ERROR"), f"ON {event}") == "ERROR", default or exp.Null()]
    # The cast is for the length in varchar(n).
    call = _call("json_value", _call("json value", *arguments), returning, *outcomes)
    return exp.Cast(this=call, to=returning.to.copy())


def _listed(parser: Parser, parse: Callable[[], list[exp.Expr]]) -> exp.Expr:
    items = [] if parser._match_set((TokenType.R_PAREN, TokenType.RETURNING), advance=False) else parse()
    while parser._match(TokenType.COMMA):
        items += parse()
    return _call("array", *items)


def _array(parser: Parser) -> exp.Expr:
    items = _listed(parser, lambda: [_item(parser)])
    nulls = _choice(parser, ("ABSENT", "NULL"), "ON NULL")
    return _call("json_array", _call("json array", items, nulls), _returning(parser))


def _object(parser: Parser) -> exp.Expr:
    def member() -> list[exp.Expr]:
        if parser._next.token_type != TokenType.COLON and parser._next.text.upper() != "VALUE":
            parser._match_text_seq("KEY")
        key = _expression(parser)
        if not parser._match(TokenType.COLON) and not parser._match_text_seq("VALUE"):
            parser.raise_error("Expected a colon or VALUE")
        return [key, _item(parser)]

    members = _listed(parser, member)
    nulls = _choice(parser, ("NULL", "ABSENT"), "ON NULL")
    _choice(parser, ("WITHOUT", "WITH"), "UNIQUE")
    parser._match_text_seq("KEYS")
    return _call("json_object", _call("json object", members, nulls), _returning(parser))


FUNCTION_PARSERS: dict[str, Callable[[Parser], exp.Expr]] = {
    "JSON_ARRAY": _array,
    "JSON_EXISTS": _exists,
    "JSON_OBJECT": _object,
    "JSON_QUERY": _query,
    "JSON_VALUE": _value,
}
