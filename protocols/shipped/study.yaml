title: The other-race effect in face memory
seed: 1994  # fixes the choice of faces and the lists; leave it once people have been run

face_groups: [A, B]
observer_groups:  # each observer group, and the face group that is its own
  A: A
  B: B

display:
  screen: 0  # which monitor, counting from 0
  scale:  # blank enlarges faces by a whole factor to suit the screen
  photodiode: false  # a corner patch that is white while a face is shown

quality:
  # Every check flags. Those listed here also leave the session out:
  # unfinished, missing, one_key, too_fast, chance, timing, long_gap
  exclude: [unfinished]

exclusions: []  # such as [{participant: "007", reason: fire alarm during the test}]

analysis:
  recognition:
    rate_correction: log-linear  # or half-count, which changes only rates of 0 and 1
  face_space:
    dimensions: 6
