"""What the significant rows of a result by set show, in words."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from setwise.base.arrays import Integers
from setwise.base.errors import counted
from setwise.results.set_rows import SetRows

#: For rows of the table, what the direction of each means.
DirectionsOf = Callable[[pd.DataFrame], list[str]]
_THEMES_NAMED, _THEMES_OF_A_GROUP, _GROUPS_NAMED, _SHARED_NAMED, _HOLDERS_NAMED = 5, 3, 6, 3, 4


def of_one_comparison(rows: SetRows, directions_of: DirectionsOf) -> str:
    """The strongest few themes, under what their direction means."""
    leaders = rows.pooled.themes.representative
    named = leaders[:_THEMES_NAMED]
    opening = f"The significant sets make {counted(len(leaders), 'theme')}"
    opening += ", led by these" * (len(named) < len(leaders))
    phrases = (
        f"{direction[0].upper()}{direction[1:]}: {names}."
        for direction, names in _by_direction(rows, named, directions_of)
    )
    return " ".join([f"{opening}.", *phrases])


def of_each_group(rows: SetRows, directions_of: DirectionsOf, noun: str) -> str:
    """A direction means something else in each group, so no sentence speaks for two."""
    counts = pd.Series(rows.groups).value_counts(sort=False)
    most = counts.nlargest(_GROUPS_NAMED)
    named = [group for group in rows.group_names if group in most]
    leaders, sentences = rows.themes.representative, []
    for group in named:
        own = leaders[rows.groups[leaders] == group][:_THEMES_OF_A_GROUP]
        phrases = (
            f"{names} ({direction})" for direction, names in _by_direction(rows, own, directions_of)
        )
        led_by = ", led by" if counts[group] > len(own) else ":"
        sentences.append(
            f"{group} has {counted(counts[group], 'significant set')}{led_by}"
            f" {', and '.join(phrases)}."
        )
    if others := len(counts) - len(named):
        sentences.append(f"There are some in {counted(others, f'more {noun}')}.")
    sentences += _shared(rows, directions_of, noun) if len(counts) > 1 else []
    if empty := [group for group in rows.group_names if group not in counts]:
        names = ", ".join(empty) if len(empty) <= _GROUPS_NAMED else counted(len(empty), noun)
        sentences.append(f"No set is significant in {names}.")
    return " ".join(sentences)


def _shared(rows: SetRows, directions_of: DirectionsOf, noun: str) -> list[str]:
    holders = pd.Series(rows.sets).groupby(rows.sets).transform("size").to_numpy()
    if not (holders > 1).any():
        return [f"No set is significant in more than one {noun}."]
    # The most widely shared first, and one of each theme.
    order = np.argsort(-holders, kind="stable")[: (holders > 1).sum()]
    firsts = (
        pd.Series(rows.sets[order]).groupby(rows.pooled.themes.theme_of[order], sort=False).first()
    )
    phrases = []
    for name in firsts.unique()[:_SHARED_NAMED]:
        own = np.flatnonzero(rows.sets == name)
        own = own[np.argsort([rows.group_names.index(group) for group in rows.groups[own]])]
        each = map(
            "{}: {}".format, rows.groups[own], directions_of(rows.table.iloc[own]), strict=True
        )
        where = "; ".join(each) if len(own) <= _HOLDERS_NAMED else f"in {counted(len(own), noun)}"
        phrases.append(f"{rows.labels([name])[0]} ({where})")
    count = len(set(rows.sets[order]))
    such_as = ", such as" if count > len(phrases) else ":"
    return [f"They share {counted(count, 'set')}{such_as} {', '.join(phrases)}."]


def _by_direction(
    rows: SetRows, places: Integers, directions_of: DirectionsOf
) -> list[tuple[str, str]]:
    names = pd.Series(rows.names_of(places, with_groups=False))
    by_direction = names.groupby(np.array(directions_of(rows.table.iloc[places])), sort=False)
    return [(direction, "; ".join(own)) for direction, own in by_direction]
