"""The page that `facespace power` writes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from ...common.errors import joined
from ..power.summary import Power
from ..wording import interval, number
from .blocks import Block, Caution, Plot, Section, Table, Text
from .figures import GREY, legend, look, panels
from .page import write_page

BANNER = (
    "Simulated. These figures hold as far as real people and faces vary as the simulated observer's "
    "parameters (observer.yaml) say."
)


def write_power(power: Power, folder: Path) -> Path:
    """Write the page, with its table and figures beside it."""
    file = folder / "report.html"
    sections = [_overview(power)]
    if len(power.effects) > 1:
        for place, test in enumerate(power.effects, start=1):
            one = power.of(test)
            sections.append(Section(test, [*_curves(one, f"power_{place}")], [*_choice(one)]))
    write_page(file, f"Power of the protocol '{power.protocol}'", sections, {"power": power.table}, [BANNER])
    return file


def _overview(power: Power) -> Section:
    blocks: list[Block] = [Caution(text) for text in cautions(power)]
    if len(power.effects) == 1:
        blocks += _curves(power, "power")
    else:
        caption = "The power of each test. The smallest design in which all reach the target is in bold."
        blocks.append(_table(_side_by_side(power), caption, power))
    recruit = "Participants are of one observer group. Recruit as many for each that needs its own test."
    if len(power.observer_groups) > 1:
        recruit = "Participants are counted for each of the two observer groups, and lab hours for both."
    blocks += [
        Text(
            "A test over people alone, such as the paired t test, can look more powerful. But it also finds "
            "effects that are not there: two samples of faces always differ a little, and enough people will "
            "detect that. Power that levels off as people are added calls for more faces."
        ),
        Text(
            f"Each design was simulated {power.replicates:,} times with the effects and as often with none "
            f"at all (seed {power.seed}), each time with new people and new faces. Power is the share with "
            f"two-sided p < {power.alpha:g} in the direction of the effect. False positives are in either "
            f"direction. {recruit} Lab hours count the sessions that are tested, with no time to greet or "
            "set up."
        ),
    ]
    return Section("Power", blocks, findings(power))


def _curves(power: Power, name: str) -> Iterator[Block]:
    yield Plot(
        name,
        partial(_figure, power),
        "Marked lines are the leading test, over both people and faces, with 95% Monte Carlo intervals. "
        "Thin dotted lines are the test over people alone, which takes the faces as fixed.",
    )
    caption = "Every design, with 95% Monte Carlo intervals. The smallest that reaches the target is in bold."
    yield _table(readable(power), caption, power)


def _table(shown: pd.DataFrame, caption: str, power: Power) -> Table:
    keys = ["participants", power.setting]
    best = (shown[keys] == power.smallest()[keys].min()).all(axis=1)
    return Table(shown, caption, pd.DataFrame(dict.fromkeys(shown, best)))


def findings(power: Power) -> list[str]:
    """The effects assumed, and the design to choose."""
    return [
        *(_effect(power.of(test), several=len(power.effects) > 1) for test in power.effects),
        *_choice(power),
    ]


def _effect(power: Power, several: bool) -> str:
    ((test, (words, source)),) = power.effects.items()
    opening, ending = "The effect", ""
    if several:
        opening, ending = f"For {test}, the effect", " No design that was tried has the power for it."
        for row in power.smallest().to_dict("records"):
            people = f"{row['participants']} participants" + " a group" * (len(power.observer_groups) > 1)
            faces = f"{row['faces']} faces ({power.setting}: {row[power.setting]})"
            ending = f" This test alone needs {people} and {faces}."
    if power.table["effect"].isna().all():
        return f"{opening} is {words}, following {source}.{ending}"
    low, high = (number(end) for end in power.table["effect"].agg(["min", "max"]))
    size = low if low == high else f"{low} to {high}"
    return f"{opening} is {words}. It is {size} in these simulations, following {source}.{ending}"


def _choice(power: Power) -> Iterator[str]:
    wanted = f"{power.target:.0%} power" + " for every test" * (len(power.effects) > 1)
    if len(best := power.smallest()):
        yield f"The smallest design with {wanted} has {_design(power, best)}"
    else:
        best = power.strongest()
        yield (
            f"None of these designs both reaches {wanted} and keeps false positives to {power.alpha:.0%}: "
            f"try larger --participants or --faces. The best has {_design(power, best)}"
        )
    if shortage := power.shortages.get(best[power.setting].iloc[0]):
        yield shortage
        if len(within_reach := power.smallest(with_own_faces=True)):
            yield f"With the study's own faces, the smallest design has {_design(power, within_reach)}"
        else:
            yield f"No design that was tried reaches {wanted} with the study's own faces."


def _design(power: Power, rows: pd.DataFrame) -> str:
    row = rows.iloc[0]
    people = f"{row['participants']} participants"
    if len(power.observer_groups) > 1:
        people += f" in each of the observer groups {joined(power.observer_groups)},"
    if power.between_cells > 1:
        people = (
            people.rstrip(",") + f", shared among the {power.between_cells} cells of the between factors,"
        )
    rates = f"{_rate(row, 'power')}, with {_rate(row, 'false_positives', 1)} false positives"
    if len(rows) > 1:
        rates = joined([f"{each['power']:.0%} for {each['test']}" for each in rows.to_dict("records")])
    return (
        f"{people} and {row['faces']} faces ({power.setting}: {row[power.setting]}). Its power is {rates}. "
        f"It takes {row['lab_hours']:.1f} lab hours, at {row['session_minutes']:.0f} min a person."
    )


def cautions(power: Power) -> list[str]:
    found = [*power.cautions]
    if pilot := power.pilot:
        found.append(
            f"The pilot's effect ({pilot.sample}) is {number(pilot.test.difference)}, "
            f"{interval(pilot.test)}. A small pilot can overstate an effect a good deal, so also try "
            "--effect with the smallest size that would matter."
        )
    if liberal := int((~power.designs["trusted"]).sum()):
        found.append(
            f"In {liberal} of these designs a test gives clearly more than {power.alpha:.0%} false "
            "positives, as it can with very few faces. They are never recommended."
        )
    return found


def readable(power: Power) -> pd.DataFrame:
    """The table of one test, as text. Its spaces do not break."""
    return pd.DataFrame(
        {
            power.setting: row[power.setting],
            "faces in all": row["faces"],
            "participants": row["participants"],
            "lab hours": f"{row['lab_hours']:.1f}",
            "power": _rate(row, "power"),
            "false positives": _rate(row, "false_positives", 1),
            "people alone: power": f"{row['paired_t_power']:.0%}",
            "people alone: false positives": f"{row['paired_t_false_positives']:.0%}",
        }
        for row in power.table.to_dict("records")
    ).replace(" ", "\N{NO-BREAK SPACE}", regex=True)


def _side_by_side(power: Power) -> pd.DataFrame:
    table = readable(power.of(next(iter(power.effects))))[[power.setting, "participants", "lab hours"]]
    rates = {test: [f"{rate:.0%}" for rate in power.of(test).table["power"]] for test in power.effects}
    return pd.concat([table, pd.DataFrame(rates)], axis=1)


def plain_text(power: Power) -> str:
    """What the terminal shows."""
    if len(power.effects) > 1:
        table = _side_by_side(power)
    else:
        table = readable(power)[[power.setting, "participants", "lab hours", "power", "false positives"]]
    return "\n\n".join([str(table.to_string(index=False)), *map(fill, findings(power) + cautions(power))])


def _rate(row: pd.Series | dict, column: str, digits: int = 0) -> str:
    rate, low, high = (f"{100 * row[column + end]:.{digits}f}" for end in ("", "_low", "_high"))
    return f"{rate}% [{low}, {high}]"


def _figure(power: Power) -> Figure:
    figure, axes = panels(2)
    shown = ("power", "Power", power.target), ("false_positives", "False positives", power.alpha)
    for panel, (column, title, line) in zip(axes, shown, strict=True):
        for place, (faces, rows) in enumerate(power.table.groupby("faces")):
            people, its_look = rows["participants"], look(place, f"{faces} faces") | {"linestyle": "-"}
            errors = (rows[[f"{column}_low", f"{column}_high"]].T - rows[column]).abs()
            panel.errorbar(people, rows[column], errors, **its_look)
            panel.plot(people, rows[f"paired_t_{column}"], ":", linewidth=0.8, color=its_look["color"])
        panel.axhline(line, color=GREY, linestyle="--", linewidth=0.8, zorder=0)
        panel.set(title=title, xlabel="Participants", ylim=(0, 1.02 if column == "power" else None))
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        panel.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend(figure, axes)
    return figure
