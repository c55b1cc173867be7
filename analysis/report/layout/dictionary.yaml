# The data dictionary. A drawing's module may add to it, in TABLES and COLUMNS.
# `table.column` is a meaning in that table only, and * stands for any letters.
tables:
  trials_*: One checked trial of an included session. Practice, interrupted trials and those that ask nothing are left out.
  findings: One claim of the report, with its test and its verdict.
  sessions: One session in one file, or a file that held none.
  flow: One step from the files that were found to the sessions that were analysed.
  sample: One protocol and observer group.
  exclusions: One main result, with or without the sessions that were excluded or flagged.
  questionnaire: One person's answer to one item.
  provenance: One version, seed or hash that the analysis rests on.
  sdt_by_observer: One person and face group, at each level of any factors.
  sdt_by_face: One face, with the answers of an observer group pooled.
  sdt_means: One observer group and face group, with means and SDs over people.
  sdt_pooled: One observer group and face group, with everyone's answers pooled.
  recognition_tests: One test of own-group against other-group faces on one measure.
  recognition_leading_tests: One of the tests that must agree before a difference in memory is claimed.
  recognition_crossover: One test of the interaction of observer group and face group in d′.
  recognition_unanswered: The old or the new trials of one face group, for one observer group.
  recognition_order_effects: One analysis of variance of a measure by list or by block order.
  recognition_reliability: The split-half reliability of one score.
  recognition_contact: The correlation of the own-group advantage with one item on contact.
  roc_by_observer: The unequal-variance model of one person and face group.
  roc_medians: One observer group and face group, with the medians of the fits to each person.
  roc_tests: One paired t test of a measure from the ROC.
  accuracy_by_confidence: One rating, for one observer group and face group.
  mixed_model: One fixed effect of the probit mixed model, in units of d′.
  mixed_model_spreads: One mixed model, with the SD of each random effect.
  structure_by_face: One face, with its recognition scores and mean ratings from one observer group.
  structure_means: One measure of one face group, over faces.
  structure_tests: One test of the difference between two face groups in one measure.
  structure_correlations: One pair of measures, correlated over the faces of one group.
  structure_differences: One correlation, compared between own-group and other-group faces.
  rating_reliability: One question and face group.
  "*_interaction": One test of the interaction of two observer groups with face group.
  "*pca_loadings": One measure and rotated axis.
  "*pca_axes": One rotated axis.
  "*pca_scores": One face and rotated axis.
  "*pca_findings": One loading that O'Toole et al. (1994) report, beside this sample's.
  canonical_tests: One pair of canonical variates, tested together with those after it.
  canonical_loadings: One measure and pair of canonical variates.
  canonical_differences: The first canonical correlation, compared between own-group and other-group faces.
  network_by_face: One face, as recalled by the network.
  network_cosines: One simulation and face group.
  network_sliding: One range of eigenvectors and face group.
  network_effects: One effect of the network's history, for one majority group.
  network_prediction: One eigenvector, used alone to tell the group or the sex of faces.
  similarity_tests: One test of mean similarity.
  similarity_reliability: One observer group.
  similarity_by_pair: One pair of faces.
  similarity_by_face: One face, with its mean similarity to the faces of each group.
  mds_stress: The scaling in one number of dimensions.
  mds_coordinates: One face in the face space.
  mds_averages: One average face in the face space.
  mds_tests: One test of mean distance in the face space.
  mds_density: One other face group, whose spread is compared with the own group's.
  indscal_weights: One rater.
  indscal_coordinates: One face in the space that all raters share.
  indscal_tests: One dimension, compared between two observer groups.
  learning_curves: One cycle of one phase, for one face group.
  confusions: One face shown and one face named.
  identification_by_face: One face in the naming test.
  identification_by_observer: One person and face group in the naming test.
  identification_tests: One test of own-group against other-group faces in naming.
  gcm_rates: One face group, as observed or as predicted by the generalized context model (GCM).
  gcm_tests: One test of the GCM's predictions.
  gcm_fits: One fit of the GCM.
  gcm_intervals: One parameter of one fit of the GCM.
  gcm_race_feature: The weight of the dimension that separates the groups, for own-group and other-group faces.
  gcm_checks: One set of cells of the confusion matrix, and how well the GCM and a baseline predict them.

columns:
  # Who and what
  protocol: The protocol, or the protocols that are analysed together.
  observer_group: The group of participants.
  face: The ID of the face.
  face_group: The group of the faces.
  other_group: The face group that is compared with the observers' own.
  minus_face_group: The face group whose value is subtracted.
  comparison: The two face groups that are compared, the observers' own first.
  against: The second observer group.
  factor: The factor, or the factors that interact, joined by x.
  measure: What is measured.
  variable: What is measured.
  people: The number of participants.
  raters: The number of participants who gave ratings.
  faces: The number of faces.
  trials: The number of trials.
  item: The ID of the questionnaire item.
  note: Why a value is missing.

  # Tests
  over: What the test takes as sampled, and so what its result holds for. It is people, faces or both.
  own: The value for own-group faces.
  other: The value for other-group faces.
  first: The first mean. It is that of own-group faces, unless measure says otherwise.
  second: The second mean.
  difference: The first or own-group value, less the second or other-group value.
  estimate: The estimated value.
  ci_low: The lower end of the 95% confidence interval.
  ci_high: The upper end of the 95% confidence interval.
  mean: The mean.
  sd: The standard deviation.
  se: The standard error.
  SE: The standard error.
  t: The t statistic.
  F: The F statistic.
  f: The F statistic.
  df: Degrees of freedom.
  df1: Degrees of freedom of the numerator.
  df2: Degrees of freedom of the denominator.
  df_between: Degrees of freedom of the numerator.
  df_within: Degrees of freedom of the denominator.
  p: The p value.
  adjusted_p: The p value with Bonferroni's correction.
  effect_size: Cohen's d. For paired scores it is the mean difference over its SD. It is blank for a test over both people and faces.
  r: Pearson's correlation.
  "n": The number of pairs of values in the correlation.
  r2: The share of the variance that the model explains.
  alpha: Cronbach's alpha of the mean rating, with raters as items.
  converged: Whether the fit reached a best solution.

  # Trials
  trials_*.protocol: The name of the protocol that was run.
  trials_*.response: The answer. In recognition 1 is certain old, and it is blank for old/new answers. In ratings and similarity high is more, yes is 1 and no is 0. It is blank if there was no answer.
  own_face: 1 if the face is of the observer's own group, else 0. It is blank if that group is unknown.
  said_old: 1 if the answer meant old, 0 if it meant new, and blank if there was none.
  analysed_as: The sample that the session is in. That is its protocol, unless protocols are pooled or split.

  # Findings and files
  finding: A name for the claim, which stays the same from release to release.
  verdict: supported; opposite (reliable, against the prediction); not shown; or no basis (the data cannot carry it).
  findings.estimate: The estimate of the leading test. A difference between face groups is own less other, but for race_feature it is other less own.
  text: The sentence, with any limit that changes its meaning.
  file: The file, from the folder that all the files share.
  rows: The number of rows of the session.
  included: Whether the session was analysed.
  reason: Why it was left out.
  flags: Warnings from the quality checks.
  notes: Corrections, what facespace noticed on reading the session, and how many notes the lab added. Their words are left out, since results get passed on.
  sha256: The hash of the file.
  delay: Seconds from the last face learned to the first face of the test, as measured.
  step: What was found, left out or analysed.
  flow.count: The number of sessions and files. It is negative for those left out.
  exclusions.sample: Which sessions the result is from.
  questionnaire.response: The number typed, or the place of the label from 1. It is blank for no answer.
  label: The answer as the person saw or typed it.
  provenance.item: What is recorded.
  provenance.value: Its version, number or hash.

  # Recognition
  hits: The number of old faces called old.
  misses: The number of old faces called new.
  false_alarms: The number of new faces called old.
  correct_rejections: The number of new faces called new.
  hit_rate: The share of old faces called old. In naming, the share of faces named rightly.
  false_alarm_rate: The share of new faces called old. In naming, the share of other faces given this face's name.
  d_prime: Sensitivity, d′, from the corrected rates. It is 0 at chance.
  criterion: Bias, C, from the corrected rates. Above 0 is a leaning to say new.
  a_prime: A′, from the raw rates. It is .5 at chance and 1 at best.
  "*_sd": The standard deviation of that measure over people.
  sdt_pooled.ci_low: The lower end of the 95% confidence interval of d′.
  sdt_pooled.ci_high: The upper end of the 95% confidence interval of d′.
  recognition_crossover.difference: The sum of the two observer groups' own-group advantages in d′.
  "*_interaction.difference": The sum of the two observer groups' own-less-other differences.
  recognition_leading_tests.unanswered: Whether unanswered trials were left out or counted as guesses.
  recognition_unanswered.studied: Whether the faces were old.
  unanswered: The number of trials with no answer.
  share: The share of the trials with no answer.
  reliability: The split-half correlation, stepped up to the whole test.
  mu: The mean evidence for old faces, where that for new faces has mean 0 and SD 1.
  sigma: The SD of the evidence for old faces, where that for new faces is 1.
  d_a: Sensitivity that allows for unequal variances.
  area: The area under the fitted ROC.
  trapezoid_area: The area under the observed ROC.
  log_likelihood: The log likelihood of the fit.
  fitted: The number of people whose ratings have a best fit.
  accuracy_by_confidence.response: The rating. 1 is certain old.
  answers: The number of answers.
  accuracy: The share of the answers that were right.
  mixed_model.effect: The mean d′ of the two face groups, the own-group advantage in d′, or the change in one of them with a factor.
  "people: *": The SD of that random effect over people.
  "faces: *": The SD of that random effect over faces.

  # Ratings, components and the network
  analysed: Whether the face has every measure, and so is in the components and the canonical correlation.
  structure_correlations.first: The first measure.
  structure_correlations.second: The second measure.
  analysis: human for the human measures alone, or the simulation whose cosine joins them.
  axis: The rotated axis. It is named where memorability, familiarity, C or d′ loads on it by .50 or more, and is otherwise numbered.
  loading: The correlation of the measure with the axis or the variate.
  variance: The share of the variance that the axis explains.
  "*pca_axes.rank": The place of the axis by the variance that it explains.
  published_axis: The closest axis of Table 5 of O'Toole et al. (1994).
  congruence: Tucker's congruence with that axis.
  "*pca_scores.score": The face's z score on the axis.
  anchor: The measure whose main axis is meant.
  direction: The published relation, as 1 (goes with), −1 (opposes) or 0 (is apart from).
  published: The published loading.
  holds: Whether this sample's loading shows that relation.
  resamples_holding: The share of resamples of the faces that show it.
  repetition_as_rating: Whether repetition is counted with the ratings, and not with performance.
  pair: The number of the pair of canonical variates.
  set: Whether the measure is among the ratings or among the measures of performance.
  wilks: Wilks's lambda.
  canonical_tests.r: The canonical correlation.
  majority: The face group that most of the network's history is from.
  minority: The face group that the rest of its history is from.
  learned_by: The history that learned the face, 1 or 2, or 0 for neither.
  recalled_by: The history that recalled the face.
  cosine_*: The cosine between the face and its recall in that simulation.
  simulation: 1 uses all eigenvectors, 2A the first ones and 2B the later ones.
  mean_cosine: The mean cosine between a face and its recall.
  network_cosines.r: The correlation of the cosine with d′ over faces.
  network_sliding.r: The correlation of the cosine with d′ over faces.
  network_sliding.first: The first eigenvector of the range.
  network_sliding.last: The last eigenvector of the range.
  majority_mean: The mean for faces of the majority.
  minority_mean: The mean for faces of the minority.
  showing: The number of random histories that show the effect.
  draws: The number of random histories.
  category: What is told from the eigenvector.
  eigenvector: The number of the eigenvector.
  chance: The share that guessing would get right.
  learned: The share of learned faces classed rightly.
  unlearned: The share of unlearned faces classed rightly.

  # Similarity, face space and naming
  first_face: The ID of one face of the pair.
  second_face: The ID of the other.
  similarity: The mean rating. High is more alike.
  pairs_rated: The number of pairs that someone rated.
  to_*: The mean similarity to the faces of that group.
  dimensions: The number of dimensions.
  dimension: The number of the dimension.
  dimension_*: The face's coordinate on that dimension.
  stress: Kruskal's stress-1. It is 0 for a perfect fit.
  s_stress: The stress of the squared distances.
  rsq: The squared correlation between distances and disparities.
  degenerate: Whether the points have collapsed into a few clumps.
  distance_from_centre: The face's distance from the centre of its group.
  group_mean: The mean of that distance in its group.
  rank: The face's place in its group by that distance. 1 is the most central.
  out_of: The number of faces in its group.
  weight_*: The weight on that dimension. The weights sum to 1.
  first_group: The first observer group.
  second_group: The second observer group.
  learning_curves.correct: The share of faces named rightly, as a mean over people.
  chosen_face: The face whose name was given.
  proportion: The share of the face's trials, as a mean over people.
  confusions.count: The number of trials.
  source: observed, or predicted by the model.
  gcm_fits.faces: The faces whose rows of the confusion matrix were fitted.
  gcm_intervals.faces: The faces whose rows of the confusion matrix were fitted.
  sse: The sum of the squared errors.
  c: The model's sensitivity. The higher it is, the faster similarity falls with distance.
  parameter: The model's parameter.
  own_weight: The dimension's weight for own-group faces.
  other_weight: The dimension's weight for other-group faces.
  gcm_race_feature.difference: The other-group weight less the own-group weight.
  cells: Which cells of the confusion matrix are counted.
  gcm_r2: The share of the variance that the GCM explains.
  baseline_r2: The share that a model explains which knows only each face's group.
  held_out_*: The same, fitted to half the people and tested on the rest.
  noise_ceiling: The correlation between two halves of the people, which is the held-out share that a perfect model would explain.
