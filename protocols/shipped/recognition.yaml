# Old/new recognition: O'Toole, Deffenbacher, Valentin & Abdi (1994), Experiment 1. Times are in seconds.
task: recognition
stimuli: faces-1994
sample: [26, 9]  # people to simulate in each observer group
excludes: [typicality, familiarity, memorability]  # its participants must not have done these

sexes: [female, male]  # cells are face group x sex; [] takes faces whatever their sex
faces_per_cell: 60  # half are studied
list_pairs: 3  # complementary pairs of study lists

study_duration: 3
study_blank: 5
study_breaks: 1
retention: 300  # the timed break between study and test

duration: 5
blank: 5
pace: fixed  # or self, where the answer ends the trial
response_gap: 0.1  # an answer counts until this long before the next face
break_every: 0  # test faces between breaks, besides those between blocks; 0 for none

study_instructions: |
  You will see a series of faces, one at a time.

  Look at each one carefully and try to remember it. Your memory for them will be tested later.
  You do not need to press anything while they are shown.
retention_text: Please rest. The memory test will start when the time is up.
test_instructions: |
  Now comes the memory test. Half of these faces are old: you saw them in the first part. The others are new.

  For each face, press one key: {keys}.
  You may still answer after the face has gone, until the next one appears.
question: Did you see this face in the first part?
labels: [certain old, probably old, guess old, guess new, probably new, certain new]
