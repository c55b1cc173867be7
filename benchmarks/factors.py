"""The analysis by cell: its speed, its agreement with R, and how often it claims what is not there."""

import factorial_studies as studies
import numpy as np
import pandas as pd
from harness import Result, in_r, timed

from facespace.analysis.dataset import Dataset
from facespace.analysis.factors.measures import detection
from facespace.analysis.factors.stage import cell_stages
from facespace.analysis.models.signal_detection import z_rate
from facespace.analysis.recognition.mixed_model import fit_mixed_model
from facespace.analysis.stats.factorial import over_both, summarise, weights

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
    yield replicates(rng)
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
        by_cell.target, by_cell.met = "50 x", peer[0] >= 50 * by_cell.seconds
        mixed.fit, mixed.target, mixed.met = f"effects and SEs within {apart:.3f}", "within .03", apart < 0.03
        for result in by_cell, mixed:
            result.peer, result.peer_seconds = "lme4::glmer", peer[0]
    yield from (by_cell, mixed)


def replicates(rng, count=1000, people=24, faces=96):
    """Answers are drawn, scored in d′ and tested on all seven effects."""
    place = (np.arange(faces) + np.arange(people)[:, None]) % 4
    cell = 2 * (np.arange(faces) >= faces / 2) + place % 2
    members = (cell[:, None, None] == np.arange(4)[:, None, None]) & (
        (place < 2)[:, None, None] == [[[1], [0]]]
    )
    members, n = members.astype(float), faces / 8  # people x cells x (old, new) x faces

    def group(memorability):
        yes = rng.normal((place < 2) * memorability - 0.7, size=(len(memorability), people, faces)) > 0
        counts = np.einsum("rpf,pckf->rpck", yes, members, optimize=True)
        z, signs = z_rate(counts, n), np.array([1, -1])
        pulls = signs * np.exp(z**2 / 2) * np.sqrt(2 * np.pi * n / (n - 1.5)) / (n + 1)
        residuals = (yes[:, :, None, None] - counts[..., None] / n) * members
        return summarise(z @ signs, np.einsum("rpck,rpckf->rpcf", pulls, residuals))

    def work():
        p = []
        for _ in range(count // 50):
            memorability = rng.normal(1.4, 0.5, (50, 1, faces))
            groups = [group(memorability) for _ in range(2)]
            terms = [*np.ndindex(2, 2, 2)][1:]
            p.append([over_both(groups, weights([2], t[:1]), weights([2, 2], t[1:])).p for t in terms])
        return np.hstack(p)

    seconds, p = timed(work, 1)
    size, fit = f"{2 * people} people x {faces} faces", f"{(p < 0.05).mean():.1%} of null effects rejected"
    return Result(f"{count} replicates of 2 x 2 x 2", size, seconds, fit=fit, target="5 s", met=seconds < 5)


def levels(rng, count=1000, scenarios=studies.NULL_SCENARIOS):
    for name in scenarios:
        shares = pd.DataFrame(studies.false_claims(name, rng) for _ in range(count)).mean()
        fit = f"{len(shares)} tests reject in {shares.min():.1%} to {shares.max():.1%} ({shares.idxmax()})"
        yield Result(
            f"no true interaction: {name}", f"{count} studies", fit=fit, target="7%", met=max(shares) <= 0.07
        )
