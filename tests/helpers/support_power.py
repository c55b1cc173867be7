"""Power designs and studies with factors, made with no faces on disk."""

import shutil

from facespace.common.settings import YamlFile
from facespace.experiments.simulation.power import power_designs
from facespace.experiments.simulation.power_tests import PlannedSession, every_test, participants_for
from facespace.protocols.shipped_protocols import SHIPPED, protocol_text, shipped_protocol
from facespace.protocols.simulation_parameters import OBSERVER_FILE, ObserverParameters, load_observer
from facespace.protocols.study import Study, StudySettings

SETTINGS = YamlFile(SHIPPED / "study.yaml").validate(StudySettings)
WITHIN = {"orientation": {"upright": {}, "inverted": {}}}
BETWEEN = {"encoding": {"control": {}, "individuate": {}}}


def protocol_with(name, **changes):
    protocol = shipped_protocol(name)
    return protocol.model_validate(protocol.model_dump() | changes)


def observer_with(effects):
    return ObserverParameters.model_validate(load_observer().model_dump() | {"effects": effects})


def design_of(protocol, sizes, tests=(), settings=SETTINGS):
    """The design, and every test that it allows."""
    sessions = [PlannedSession(protocol.task, protocol, {})]
    who = participants_for(sessions, settings, tests)
    return power_designs()[protocol.task](sessions, settings, who, sizes), list(every_test(who))


def study_with(root, protocols, effects="", settings=""):
    """`protocols` gives, for each name, a shipped protocol in its short form and the lines to add to it."""
    shutil.rmtree(root / "protocols", ignore_errors=True)
    (root / "protocols").mkdir()
    for name, (shipped, lines) in protocols.items():
        text = f"{protocol_text(shipped, short=True)}\n{lines}"
        (root / "protocols" / f"{name}.yaml").write_text(text, encoding="utf-8")
    for file, lines in (OBSERVER_FILE, f"effects: {effects}"), ("study.yaml", settings):
        (root / file).write_text(f"{(SHIPPED / file).read_text('utf-8')}\n{lines}", encoding="utf-8")
    return Study.open(root)
