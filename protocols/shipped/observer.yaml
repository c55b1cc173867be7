# The simulated observer of `facespace simulate` and `facespace power`. Real sessions never read this file.
# Without it, these same values are used. They are tuned to the two papers' means, so simulated data that
# match them replicate nothing.

# How faces look to people of their own group, and to others. Observers with no own group see all faces as
# other-group faces. For each quality:
#   mean      d' and C as measured from hits and false alarms. For a rating it is the place on the scale from
#             0 to 1, so 1.95 on a scale of 1 to 4 is 0.317. For a yes/no question it is the share of yes
#   face_sd   how much faces differ, in units of the noise in one answer
#   loadings  on four factors: memorability, familiarity, a lax criterion and accuracy. Only their direction
#             counts. These are Tables 5A and 5B of the 1994 paper, with own d' and own typicality sharpened so
#             that its findings show in samples of its size. Accuracy is higher for an image that the others
#             reconstruct badly, and memorability for one with a small distinctive feature.
own:
  distance: 2.1  # the mean distance between two faces of the group
  d_prime:   {mean: 1.44, face_sd: 0.85, loadings: [0.2, 0.08, -0.08, 0.74]}
  criterion: {mean: -0.11, face_sd: 0.5, loadings: [-0.08, -0.07, -0.87, 0.01]}
  ratings:  # by question id. Add yours under both own and other. An unlisted one has a mean of 0.5
    typicality:     {mean: 0.317, face_sd: 0.55, loadings: [-0.88, 0.5, 0.05, 0]}
    memorability:   {mean: 0.493, face_sd: 0.5, loadings: [0.9, 0.11, 0.07, 0.01]}
    attractiveness: {mean: 0.403, face_sd: 0.55, loadings: [-0.18, 0.78, -0.07, -0.08]}
    familiarity:    {mean: 0.1, face_sd: 0.6, loadings: [0.06, 0.78, 0.09, 0.06]}
    repetition:     {mean: 0.23, face_sd: 0.6, loadings: [-0.06, -0.03, 0.85, -0.03]}
other:
  distance: 1.4
  d_prime:   {mean: 0.8, face_sd: 0.85, loadings: [0.16, 0.02, 0.69, 0]}
  criterion: {mean: -0.05, face_sd: 0.5, loadings: [-0.12, -0.28, 0.76, 0]}
  ratings:
    typicality:     {mean: 0.4, face_sd: 0.55, loadings: [-0.62, 0.11, -0.62, 0]}
    memorability:   {mean: 0.487, face_sd: 0.5, loadings: [0.86, -0.06, 0.17, 0]}
    attractiveness: {mean: 0.393, face_sd: 0.55, loadings: [-0.13, 0.84, -0.03, 0]}
    familiarity:    {mean: 0.07, face_sd: 0.6, loadings: [-0.03, 0.84, -0.22, 0]}
    repetition:     {mean: 0.29, face_sd: 0.6, loadings: [-0.08, 0.21, -0.82, 0]}

space:
  dimensions: 6  # raised if the face groups need more to be equally far apart
  separation: 2.9  # the distance between the centres of any two groups
  representation:  # blank is as tuned to the papers; or pixels, shape or another, which then drives the answers

people:  # standard deviations between people
  d_prime: 0.3  # for all faces
  d_prime_by_group: 0.33  # a person's knack for each face group, which makes the own-group advantage vary
  criterion: 0.25  # the bias towards one answer, C
  rating_bias: 0.35  # in units of the noise in one answer; for ratings and similarity
  distance_by_group: 0.1  # how spread out each group looks. This and the next three are of logarithms
  attention: 0.2  # the weight given to each dimension
  sensitivity: 0.2  # in naming
  speed: 0.2  # in every task. An SD of 0.2 in a logarithm is about 20%
  across_tasks: 0.6  # a guess at the correlation of d' with sensitivity, and of a knack with distance_by_group

recognition:
  old_sd: 1.25  # the spread of evidence for old faces, where that for new faces is 1
  confidence_range: 1.8  # the evidence, either side of the criterion, that the scale's points share out

similarity:
  decay: 2.78  # similarity is exp(-distance / decay), from 0 (lowest rating) to 1 (highest)
  noise: 0.22  # the SD of one rating, in the same units

naming:
  sensitivity: 2.6  # the generalized context model's c after endless training
  half_learned: 3  # the looks at a face with its name that bring c half way there

timing:  # median response times, in seconds. A task that is not listed takes 1.2
  recognition: 1.2
  rating: 1.2
  similarity: 2
  naming: 2.2
  too_fast: 0.13  # of the too-fast responder, in every task
  sd: 0.3  # of the logarithm, from trial to trial
  doubt: 0.4  # the most doubtful answers take this much longer than the surest, as a logarithm
  missed: 0.005  # the share of fixed-pace trials lost to inattention

# What each level of a factor does. A level that is not listed changes nothing. In place of a factor you can
# write protocol, visit, observer_group or face_group. For example:
#
#   effects:
#     orientation:
#       inverted: {d_prime: -0.5, own: {d_prime: -0.3}}  # own and other come on top of the change for all
#     visit:
#       day2: {d_prime: -0.4, speed: 0.9}
#     orientation x encoding:                            # on top of each factor's own effect
#       inverted x individuate: {d_prime: 0.2}
#
# d_prime and criterion are added. So are similarity and ratings, such as {typicality: 0.1}, as shares of
# the scale. sensitivity (in naming) and speed are multiplied.
