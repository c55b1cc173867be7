# Is it the face that people remember, or only the picture?
# Times are in seconds.
task: recognition
stimuli: faces-masked
sample: [40, 40]  # people to simulate in each observer group

within:  # each person meets both levels, and across people each face does too
  photograph:
    same: {}
    changed: {study_image: smiling}  # every test photograph is neutral, so none gives its level away

sexes: [female, male]  # cells are face group x sex; [] takes faces whatever their sex
faces_per_cell: 24  # half are studied
list_pairs: 2  # complementary pairs of study lists
order: mixed  # or blocked, to test one face group at a time
fixation: 0.5  # a cross before each face
study_image: neutral  # labels of the face set's photographs
test_image: neutral

study_duration: 3
study_blank: 0.5
study_breaks: 0
retention: 60  # the timed break between study and test

duration: 10  # the longest that a test face stays
blank: 0.5
pace: self  # or fixed, where every trial takes the same time
response_gap: 0.1  # at a fixed pace, an answer counts until this long before the next face
break_every: 48  # test faces between breaks; 0 for none

study_instructions: |
  You will see a series of faces, one at a time.

  Look at each one carefully and try to remember it. Your memory for them will be tested later.
retention_text: Please rest. The memory test will start when the time is up.
test_instructions: |
  Now comes the memory test. You saw half of these people in the first part, and the others are new.
  The photograph of a person may not be the one that you saw before.

  Answer with these keys: {keys}.
question: Did you see this person in the first part?
labels: [certain old, probably old, guess old, guess new, probably new, certain new]
# For plain yes and no, with the sides swapped for half of the people:
# labels: [old, new]
# keys: [f, j]
# counterbalance_keys: true
