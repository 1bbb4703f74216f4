"""Which columns hold a time to an event, or another outcome, going by their names."""

import re
from collections.abc import Sequence

from omicweave.io.guess.header import fold

_UNIT = "(?:in)?(?:days?|months?|years?|weeks?)"
_TIME = f"(?:time|(?:time)?{_UNIT})"
_FOLLOW_UP = f"(?:followup|fu){_TIME}?|timetoevent|duration|{_UNIT}"
# In order of preference.
_TIMES = (
    f"time(?:{_UNIT})?",
    f"(?:os|overallsurvival){_TIME}",
    f"{_FOLLOW_UP}|surv(?:ival)?{_TIME}?|overallsurvival",
)
_EVENTS = (
    "event",
    "(?:os|overallsurvival)(?:status|event)|os",
    "(?:vital|survival|fu)?(?:status|stat)|death|dead|died|deceased|observed|(?:death|survival)event",
)
# The other end points: their names, and those of their events.
_OTHERS = {
    "pfs|pfi|ttp|progressionfree(?:survival|interval)?": "progression|progressed",
    "rfs|(?:relapse|recurrence)free(?:survival|interval)?": "relapsed?|recurrence|recurred",
    "dfs|dfi|diseasefree(?:survival|interval)?": "relapsed?|recurrence|recurred",
    "dss|css|(?:disease|cancer)specificsurvival": "diseasedeath|cancerdeath",
    "efs|eventfree(?:survival)?": "failure",
    "d?mfs|(?:distant)?metastasisfree(?:survival)?": "metastasis",
}
_END_POINT = "|".join(["os|overallsurvival", *_OTHERS])
_OUTCOME = re.compile(
    f"(?:{_END_POINT})(?:{_TIME}|status|event)|(?:overall)?survival(?:{_TIME}|status)?|vitalstatus|outcome|"
    "(?:best|overall|treatment|clinical)*respon(?:se|der)|recist|death|dead|died|deceased|"
    f"(?:(?:time|{_UNIT})to)?(?:{'|'.join(_OTHERS.values())}|death|lastfollowup)(?:status|event)?"
)
# Names that can only be a time to an event or its flag. The GDC puts its sections around them.
_CENSORED_DATA = re.compile(
    f"(?:{_END_POINT})(?:{_TIME}|status|event|ind|cens(?:or|ored)?)?|.*survival(?:{_TIME}|status|event)?|"
    f".*vitalstatus.*|death|dead|died|deceased|censor(?:ed|ing)?|(?:followup|fu){_TIME}|"
    f".*(?:time|{_UNIT})(?:to)?(?:{'|'.join(_OTHERS.values())}|event|death|newtumor|last(?:follow|contact|known)).*|"
    f"(?:death|lastcontact|lastfollowup){_UNIT}(?:to)?"
)


def _places(folded: list[str], *patterns: str) -> list[int]:
    return [place for pattern in patterns for place, name in enumerate(folded) if re.fullmatch(pattern, name)]


def overall_columns(names: Sequence[str]) -> tuple[int, int] | None:
    """The places of the time and the event of overall survival, or of an end point without a name."""
    folded = list(map(fold, names))
    times, events = _places(folded, *_TIMES), _places(folded, *_EVENTS)
    if not times and len(events) > 1 and "os" in folded:  # then OS is the time, beside a status
        times, events = [folded.index("os")], [place for place in events if folded[place] != "os"]
    return (times[0], events[0]) if times and events else None


def end_points(names: Sequence[str]) -> list[tuple[int, int]]:
    """The places of each time and its event: overall survival alone if it is there, else all others."""
    if overall := overall_columns(names):
        return [overall]
    folded, found = list(map(fold, names)), []
    for own, event in _OTHERS.items():
        times = _places(folded, f"(?:{own}){_TIME}", f"(?:time|{_UNIT})to(?:{event})|(?:{event}){_TIME}")
        events = _places(folded, f"(?:{own})(?:status|event)")
        bare, happened = _places(folded, own), _places(folded, f"(?:{event})(?:status|event)?")
        if times:  # a bare PFI is the event beside PFI.time, and the time beside PFI.status
            events += bare + happened
        else:
            times, events = bare, events + happened
        # A plain time or status belongs to this end point only if there is no third column.
        if len(names) == 2:
            times = times or _places(folded, _TIMES[0], _FOLLOW_UP) * bool(events)
            events = events or _places(folded, "event|status")
            if bare and not events and (plain := _places(folded, _TIMES[0], _FOLLOW_UP)):
                times, events = plain, bare
        if times and events:
            found.append((times[0], events[0]))
    return list(dict.fromkeys(found))


def end_point_columns(names: Sequence[str]) -> list[str]:
    """The names that hold a time to an event, or the flag of one, of any end point."""
    folded = list(map(fold, names))
    places = {place for place, name in enumerate(folded) if _CENSORED_DATA.fullmatch(name)}
    # A status or a metastasis may be one at diagnosis: it is an event only beside its time.
    for own, event in _OTHERS.items():
        if _places(folded, f"(?:{own}){_TIME}?", f"(?:time|{_UNIT})to(?:{event})", f"(?:{event}){_TIME}"):
            places.update(_places(folded, f"(?:{event})(?:status|event|{_TIME})?"))
    if (pair := overall_columns(names)) and (places & set(pair) or folded[pair[1]] == "event"):
        places.update(pair)
    return [names[place] for place in sorted(places)]


def names_outcome(name: str, *, bare: bool = False) -> bool:
    """Whether a name is an outcome's. With `bare`, so is a lone abbreviation, though EFS is also a gene."""
    return bool(_OUTCOME.fullmatch(fold(name)) or (bare and re.fullmatch(_END_POINT, fold(name))))
