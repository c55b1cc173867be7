"""Changes to a study's groups, as the console makes them."""

from collections.abc import Collection, Mapping, Sequence

from ..common.errors import FacespaceError
from ..common.settings import YamlFile
from ..common.settings_editing import change_settings
from ..protocols.own_groups import NO_OWN_GROUP, renamed_own, stored_own
from ..protocols.simulation_parameters import CROSSED, OBSERVER_FILE, ObserverParameters
from ..protocols.study import Study, StudySettings

AtLevel = tuple[str, str]  # a factor, and one of its levels


def set_groups(study: Study, face_groups: Sequence[str], observers: Sequence[tuple[str, str]]) -> None:
    """`observers` has each observer group's name with a face group that is its own, once for each."""
    names = [name.strip() for name, _ in observers]
    if len(face_groups) < 2 or not names or not all(names):
        raise FacespaceError("Choose two or more face groups, and name one or more observer groups.")
    own: dict[str, list[str]] = {name: [] for name in names}
    for name, group in observers:
        own[name.strip()].append(group)
    unclear = (len({*groups}) < len(groups) or NO_OWN_GROUP in groups[1:] for groups in own.values())
    if len({name.casefold() for name in own}) < len(own) or any(unclear):
        raise FacespaceError("Two observer groups have one name. Change one of them.")
    _save_groups(study, face_groups, {name: stored_own(own[name]) for name in own}, study.settings.renamed)
    gone = {("observer_group", name) for name in study.settings.observer_groups if name not in own}
    gone |= {("face_group", name) for name in study.settings.face_groups if name not in face_groups}
    move_effects(study, {}, gone)


def rename_group(study: Study, old: str, new: str) -> None:
    """Sessions and face sets that have the old name go on as that group."""
    settings, new = study.settings, new.strip()
    others = {*settings.face_groups, *settings.observer_groups} - {old}
    if not new or new.casefold() in {name.casefold() for name in others}:
        raise FacespaceError("Type a name that no other group has.")
    if settings.renamed.get(new, old) != old:
        raise FacespaceError(f"{new} is an earlier name of {settings.renamed[new]}. Type another name.")

    def now(name: str) -> str:
        return new if name == old else name

    _save_groups(
        study,
        [*map(now, settings.face_groups)],
        {now(name): renamed_own(own, {old: new}) for name, own in settings.observer_groups.items()},
        {earlier: now(name) for earlier, name in settings.renamed.items()} | {old: new},
    )
    moved = {(factor, old): (factor, new) for factor in ("observer_group", "face_group")}
    move_effects(study, moved, moved)


def _save_groups(
    study: Study, face_groups: Sequence[str], observers: Mapping[str, str], renamed: Mapping[str, str]
) -> None:
    groups = {*face_groups, *observers}
    renamed = {old: new for old, new in renamed.items() if new in groups and old not in groups}
    changes = {"face_groups": face_groups, "observer_groups": observers}
    changes |= {"renamed": renamed} if renamed != study.settings.renamed else {}
    change_settings(study.root / "study.yaml", StudySettings, changes)


def move_effects(study: Study, moved: Mapping[AtLevel, AtLevel], gone: Collection[AtLevel]) -> None:
    """The simulated effects follow a level to its new name. One of a level that is gone would be refused."""
    if not (file := study.root / OBSERVER_FILE).is_file():
        return
    before, after = YamlFile(file).values.get("effects") or {}, {}
    for factors, effects in before.items():
        for levels, effect in effects.items():
            old = [*zip(factors.split(CROSSED), levels.split(CROSSED), strict=False)]
            given_up = [each for each in old if each in gone or each in moved.values()]
            places = [] if given_up else [old]  # another protocol may still have the old name
            if all(each in moved for each in given_up):
                places.append([moved.get(each, each) for each in old])
            for at in places:
                names, its_levels = map(CROSSED.join, zip(*at, strict=True))
                after.setdefault(names, {})[its_levels] = effect
    if after != before:
        change_settings(file, ObserverParameters, {"effects": after})
