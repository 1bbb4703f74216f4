"""Times to an event, from the columns that the user names or that their own names point to."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from omicweave.errors import AmbiguityError, InputError, some
from omicweave.io.guess.endpoints import Reading, readings
from omicweave.io.guess.header import find_column
from omicweave.io.guess.missing_codes import refuse_missing_codes
from omicweave.io.tables.columns import refuse_repeated_ids, refuse_word
from omicweave.io.tables.grid import Grid
from omicweave.io.tables.numbers import MISSING_AMONG_NUMBERS
from omicweave.ledger import Ledger
from omicweave.views.column_names import fold

_HAPPENED = {"1", "true", "t", "yes", "y", "dead", "died", "death", "deceased", "event", "1deceased"}
_HAPPENED |= {"progression", "progressed", "relapse", "relapsed", "recurrence", "recurred"}
_HAPPENED |= {"recurredprogressed"}
_CENSORED = {"0", "false", "f", "no", "n", "alive", "living", "censored", "0living", "diseasefree"}
_EXPLAINED_CODE = re.compile(r"(?<=^[01]):\D.*")  # cBioPortal writes 1:PROGRESSION
_TITLES = {
    "pfs|progress(?:ion)? free(?! interval)": "progression-free survival",
    "pfi|progression free interval": "progression-free interval",
    "dfs|disease free(?! interval)": "disease-free survival",
    "dfi|disease free interval": "disease-free interval",
    "rfs|(?:relapse|recurrence) free": "relapse-free survival",
    "dss|css|(?:disease|cancer) specific": "disease-specific survival",
    "efs|event free": "event-free survival",
    "d?mfs|metastasis free": "metastasis-free survival",
    "os|overall survival|vital status|days to death": "overall survival",
    "ttp|progression|progressed": "time to progression",
    "relapsed?|recurrence|recurred": "time to relapse",
}


def _words(column: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", column.casefold()))


def title_of(times: Sequence[str], event: str) -> str:
    """What the names of its columns call an end point."""
    words = [_words(column) for column in (event, *times)]
    named = (
        title for names, title in _TITLES.items() for own in words if re.search(rf"\b(?:{names})\b", own)
    )
    return next(named, "survival")


def unit_of(times: Sequence[str]) -> str:
    """The unit that the names of the columns state, if they state one."""
    units = {unit for time in times for unit in re.findall(r"\b(day|week|month|year)(?:s\b|$)", _words(time))}
    return f"{units.pop()}s" if len(units) == 1 else ""


def end_points(grid: Grid, *, overall: bool) -> list[Reading]:
    """The ways to read overall survival, or the other end points, from a table's filled columns."""
    highest = np.fmax.reduce(grid.numbers, axis=0, initial=-np.inf)
    is_filled = np.isfinite(highest) | np.isin(np.arange(len(highest)), grid.words["column"])
    names = grid.columns.tolist()
    # Under "survival", 1 or yes may as well mean alive.
    says_dead = grid.columns[
        grid.words.loc[grid.words["text"].map(fold).isin(("dead", "deceased")), "column"]
    ]
    flags = {name for name in grid.columns[highest <= 2] if "surv" not in fold(name) or name in says_dead}
    found = readings(names, flags, overall=overall)
    return [(times, event) for times, event in found if is_filled[names.index(event)]]


def chosen_end_point(grid: Grid) -> Reading:
    """Overall survival, or else the only other end point. Readings that agree count as one."""
    overall = end_points(grid, overall=True)
    found = overall or end_points(grid, overall=False)
    if not found:
        raise InputError(
            f"{grid.file} has the columns {some(grid.columns, 8)}, which do not show a time and an event. "
            "Name them in the config, as in survival: {path: ..., time: COLUMN, event: COLUMN}, where the "
            "event is 1 for a death or other event and 0 for a censored time."
        )
    if not all(overall and _agree(grid, found[0], other) for other in found[1:]):
        pairs = [f"{' or '.join(times)} with {event}" for times, event in found]
        raise AmbiguityError(
            f"{grid.file} has several end points ({some(pairs, quote=False)}). Which is to be tested? Set "
            "time and event under survival."
        )
    return found[0]


def refuse_mixed_pair(grid: Grid, times: Sequence[str], event: str) -> None:
    """Refuse the time of one end point with the event of another, if the file has a partner for each."""
    names = grid.columns.tolist()
    time = names[find_column(names, times[0], grid.file, "time")]
    event = names[find_column(names, event, grid.file, "event")]
    found = [*end_points(grid, overall=True), *end_points(grid, overall=False)]
    events = [flag for own, flag in found if time in own]
    partners = [own[0] for own, flag in found if flag == event]
    titles = {title.removeprefix("overall ") for title in (title_of([time], ""), title_of([], event))}
    if not (events and partners) or event in events or len(titles) == 1:
        return
    ours, theirs = grid.numbers[:, [names.index(time), names.index(partners[0])]].T
    if (abs(ours - theirs) > 0).any():  # death of any cause and death of the disease share their times
        raise InputError(
            f"In {grid.file}, the time {time!r} and the event {event!r} belong to different end points. Use "
            f"{time!r} with {events[0]!r}, or {partners[0]!r} with {event!r}. If they do belong together, "
            "rename one of the two columns."
        )


def _agree(grid: Grid, *both: Reading) -> bool:
    """Whether two readings differ at most in the unit of time."""
    with suppress(InputError):
        quiet = replace(grid, file=replace(grid.file, ledger=Ledger()))
        first, second = (to_survival(quiet, *reading) for reading in both)
        if first["event"].equals(second["event"]):
            ratio = first["time"].sum() / max(second["time"].sum(), 1e-9)
            return np.allclose(first["time"], ratio * second["time"], atol=first["time"].max() / 200)
    return False


def to_survival(grid: Grid, time: Sequence[str], event: str) -> pd.DataFrame:
    """``time`` and ``event`` by ID. Of two columns of `time`, the second is that of the censored."""
    refuse_repeated_ids(grid)
    names, file = grid.columns.tolist(), grid.file
    places = [find_column(names, name, file, "time") for name in time]
    words = grid.words[~grid.words["text"].str.casefold().isin({*MISSING_AMONG_NUMBERS, "not reported"})]
    if len(strays := words[words["column"].isin(places)]):
        refuse_word(grid, strays, options=False)
    flag = find_column(names, event, file, "event")
    events = _events(grid, flag, words[words["column"] == flag])
    times = np.where(events == 1, grid.numbers[:, places[0]], grid.numbers[:, places[-1]])
    gaps = np.isnan(times) | np.isnan(events)
    kept = ~gaps & (times >= 0) & np.isfinite(times)
    if not kept.any():
        raise InputError(f"{file} has no row with both a time and an event. Check these columns.")
    # Days to death alone would leave only the dead, and days to the last follow-up may leave only the living.
    for value, group in enumerate(("censored", "dead")):
        if (events == value).sum() > 2 and not (kept & (events == value)).any():
            raise InputError(
                f"In {file}, none of the {group} has a time in {some(time)}. If theirs is in another column, "
                "set time: [column for the dead, column for the censored] under survival."
            )
    refuse_missing_codes(pd.Series(times[kept]), f"In {file}, the time {some(time)}", "survival")
    file.note("entity", grid.rows[gaps], "its time or event is missing")
    file.note("entity", grid.rows[~gaps & ~kept], "its time is negative or infinite")
    ids = grid.rows[kept].rename("id")
    return pd.DataFrame({"time": times[kept], "event": events[kept].astype(int)}, index=ids)


def _events(grid: Grid, column: int, words: pd.DataFrame) -> np.ndarray:
    events = grid.numbers[:, column].copy()
    if len(words) == 0 and set(events[~np.isnan(events)]) == {1, 2}:
        reason = "as in R's survival package, 1 is censored and 2 is an event"
        grid.file.note("column", [grid.columns[column]], reason, action="recoded")
        events -= 1
    faults = {
        int(row): f"{events[row]:g}"
        for row in np.flatnonzero((events != 0) & (events != 1) & ~np.isnan(events))
    }
    for row, text in zip(words["row"], words["text"], strict=True):
        word = fold(_EXPLAINED_CODE.sub("", text))
        events[row] = word in _HAPPENED
        if word not in _HAPPENED | _CENSORED:
            faults[row] = text
    if faults:
        raise InputError(
            f"{grid.place(min(faults), column)}: {faults[min(faults)]!r} does not say whether the event "
            "happened. Write 1 or dead for an event, 0 or alive for a censored time, and NA if it is not "
            "known."
        )
    return events
