"""Filters that a visitor adds, for any of many dimensions. Each takes several values, or excludes them.

In an address: `country=US&country=GB`, `country_has=TEXT` and `country_is=not`. `filter=country` opens an empty one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fr_assets.resources.errors import UsageError
from fr_assets.text.sentences import listed
from fr_assets.web.page import Facets, Notice, Selection, View

ADD = "filter"
MOST_OPTIONS = 300


@dataclass(frozen=True)
class FacetControl:
    name: str
    label: str
    selection: Selection
    # The chosen values first.
    options: Mapping[str, str]
    # How many values the list leaves out.
    unlisted: int
    kind: str = "facet"

    @property
    def summary(self) -> str:
        chosen = [self.options[value] for value in self.selection.values]
        chosen += [f"any with “{self.selection.part}”"] if self.selection.part else []
        return f"{'not ' * self.selection.excluded}{listed(chosen)}" if chosen else "any"


def apply_facets(
    view: View, facets: Facets, query: Mapping[str, Sequence[str]], mistakes: list[str]
) -> list[FacetControl]:
    """Fills in the view's `selections`, and its parameters for links."""
    labels, controls = facets.dimensions(view), []
    opened = query.get(ADD, ())
    mistakes += [f"“{ADD}” must name a dimension, not “{name}”." for name in opened if name not in labels]
    for name, label in labels.items():
        values, parts, modes = (query.get(parameter, ()) for parameter in Selection().parameters(name))
        if not (values or parts or modes or name in opened):
            continue
        if set(modes) - {"not"}:
            mistakes.append(f"“{name}_is” must be “not”, or be left out.")
        if len(parts) > 1:
            mistakes.append(f"“{name}_has” takes one text.")
        try:
            options = facets.options(view, name)
        except UsageError as error:
            mistakes += [] if str(error) in mistakes else [str(error)]
            options = {}
        spelled = {value.lower(): value for value in options}
        chosen = tuple(dict.fromkeys(spelled.get(value.lower(), value) for value in values))
        selection = view.selections[name] = Selection(chosen, parts[0] if parts else "", "not" in modes)
        unknown = [f"“{value}”" for value in chosen if value not in options]
        unknown += [f"with “{part}”" for part in parts if not any(part.lower() in value for value in spelled)]
        if unknown:
            text = f"{label} has no value {listed(unknown)} on these days."
            view.notices.append(Notice(text))
            if selection.excluded or any(map(selection.matches, options)):
                view.unmatched.append(text)
        view.values.update(selection.parameters(name))
        view.given.update(selection.parameters(name))
        shown = {value: options.get(value, value) for value in (*chosen, *list(options)[:MOST_OPTIONS])}
        controls.append(FacetControl(name, label, selection, shown, len(options.keys() - shown.keys())))
    return controls
