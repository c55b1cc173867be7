# Memory for unfamiliar faces before the training. Keep its settings the same as those of posttest.yaml.
# Times are in seconds.
task: recognition
stimuli: faces-masked
sample: [24, 24]  # people to simulate in each observer group

sexes: [female, male]  # cells are face group x sex; [] takes faces whatever their sex
faces_per_cell: 16  # half are studied. Each protocol in the visits is given faces of its own
list_pairs: 1  # complementary pairs of study lists
order: mixed  # or blocked, to test one face group at a time
fixation: 0.5  # a cross before each face

study_duration: 3
study_blank: 0.5
study_breaks: 0
retention: 60  # the timed break between study and test

duration: 10  # the longest that a test face stays
blank: 0.5
pace: self  # or fixed, where every trial takes the same time
response_gap: 0.1  # at a fixed pace, an answer counts until this long before the next face
break_every: 0  # test faces between breaks; 0 for none

study_instructions: |
  You will see a series of people whom you have not seen before. Your memory for them will be tested in a minute.

  Look at each one carefully and try to remember it. You do not need to press anything while they are shown.
retention_text: Please rest. The memory test will start when the time is up.
test_instructions: |
  Now comes the memory test. You have just seen half of these people, and the others are new.

  Answer with these keys: {keys}.
question: Did you see this person in the series?
labels: [certain old, probably old, guess old, guess new, probably new, certain new]
