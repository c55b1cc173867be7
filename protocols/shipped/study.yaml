title: Memory for own-group and other-group faces
seed: 1994  # fixes the choice of faces and the lists; leave it once people have been run

face_groups: [A, B]
observer_groups:  # each observer group, and the face group that is its own
  A: A
  B: B
  # mixed: [A, B]  # observers may have several own groups, or none
# renamed: {A: White}  # if a group gets a new name after people have been run
# pool: [[recognition, recognition-de]]  # protocols to analyse as one, such as translations
# site: perth  # where several labs each run a copy of the study; IDs are then perth-001, ...
# visits:  # to have the same people do several protocols, on one day or on several
#   day1: {protocols: [recognition/study]}
#   day2: {protocols: [recognition/test], after_hours: [20, 28]}

display:  # for every booth; a booth's own settings, made in the console, go over these
  scale:  # blank enlarges faces by a whole factor to suit the screen
  photodiode: false  # a corner patch that is white while a face is shown

quality:
  # Every check flags. Those listed here also leave the session out:
  # unfinished, missing, one_key, too_fast, chance, timing, long_gap, off_hours
  exclude: [unfinished]
  max_delay: 3600  # a memory test that comes this many seconds later than planned is left out

exclusions: []  # such as [{participant: "007", reason: fire alarm during the test}]

analysis:
  recognition:
    rate_correction: log-linear  # or half-count, which changes only rates of 0 and 1
  face_space:
    dimensions: 6
  # network: {include: true}  # the 1994 paper's network, which otherwise needs rating sessions
  # representations: [pixels, shape, network 20-55, resnet.csv]  # models of the faces to test against people
