import shutil

import pandas as pd
from support_power import study_with

from facespace.experiments.session.prepare import Setup
from facespace.experiments.simulation.sessions import Simulator
from facespace.stimuli.synthetic.generate import generate_set


def test_protocols_that_share_the_cores_get_the_sessions_that_they_would_in_turn(tmp_path):
    study = study_with(tmp_path, {name: (name, "") for name in ("recognition", "typicality", "familiarity")})
    generate_set(study.stimuli / "faces-1994", ("A", "B"), 1, 2, colour=False)
    samples = [(Setup.load(study, name), {"A": 2, "B": 1}) for name in study.protocol_files]

    def trials():
        tables = map(pd.read_csv, sorted(study.data.glob("simulated/*.csv")))
        return pd.concat(tables)[["participant", "protocol", "observer_group", "face", "response", "rt"]]

    for sample in samples:
        list(Simulator(study).run(*sample))
    in_turn = trials()
    shutil.rmtree(study.data)
    Simulator(study).run_together(samples)
    assert in_turn["participant"].nunique() == 9
    pd.testing.assert_frame_equal(trials(), in_turn)
