"""The analysis by cell: its speed, its agreement with R, and how often it claims what is not there."""

import factorial_studies as studies
import numpy as np
import pandas as pd
from harness import Result, in_r, timed

from facespace.analysis.dataset import Dataset
from facespace.analysis.factors.measures import detection
from facespace.analysis.factors.stage import cell_stages
from facespace.analysis.recognition.mixed_model import fit_mixed_model

LME4 = """
suppressMessages(library(lme4)); d <- read.csv(commandArgs(TRUE))
d <- transform(d, old = (studied == "True") - .5, own = (face_group == "A") - .5,
    view = (view == "v1") - .5, advice = (advice == "a1") - .5)
time <- system.time(m <- glmer(said_old ~ old * own * view * advice +
    (old + old:own + view + old:view + old:own:view || participant) +
    (old + view + old:view + advice + old:advice || face),
    d, binomial("probit"), control = glmerControl(optimizer = "bobyqa", calc.derivs = FALSE)))
terms <- paste0(c("old", "old:own"), rep(c("", ":view", ":advice", ":view:advice"), each = 2))
cat(time[1] + time[2], coef(summary(m))[terms, 1:2])
"""


def measure(rng):
    yield from against_lme4(rng)
    yield from levels(rng)


def against_lme4(rng):
    plan = studies.TWO_BY_TWO_BY_TWO
    trials, size = studies.recognition(plan, rng), "2 x 2 x 2; 24 people x 96 faces"
    data = Dataset({"recognition": trials}, factors={"recognition": plan.levels})
    seconds, _ = timed(lambda: cell_stages("", data, "recognition", trials, detection(trials)))
    by_cell = Result("tests, tables and findings by cell", size, seconds)
    seconds, model = timed(lambda: fit_mixed_model(trials, "A", plan.levels), 2)
    mixed = Result("mixed model with factors", size, seconds)
    if peer := in_r(LME4, trials.to_csv):
        tests = [model.d_prime, model.advantage, *model.by_factor.values()]
        ours = [*(test.difference for test in tests), *(test.se for test in tests)]
        apart = np.abs(np.subtract(ours, peer[1:])).max()
        mixed.fit, mixed.target, mixed.met = f"effects and SEs within {apart:.3f}", "within .03", apart < 0.03
        mixed.peer, mixed.peer_seconds = "lme4::glmer", peer[0]
    yield from (by_cell, mixed)


def levels(rng, count=1000, scenarios=studies.NULL_SCENARIOS):
    for name in scenarios:
        shares = pd.DataFrame(studies.false_claims(name, rng) for _ in range(count)).mean()
        fit = f"{len(shares)} tests reject in {shares.min():.1%} to {shares.max():.1%} ({shares.idxmax()})"
        yield Result(
            f"no true interaction: {name}", f"{count} studies", fit=fit, target="7%", met=max(shares) <= 0.07
        )
