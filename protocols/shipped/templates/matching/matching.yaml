# Is there an own-group advantage when nothing need be remembered, and does it grow when something must be?
# Times are in seconds.
task: matching
stimuli: faces-masked
sample: [30, 30]  # people to simulate in each observer group

within:  # remove this factor and `blocked` to show every pair side by side
  presentation:
    simultaneous:
      shown: together
    sequential:
      shown: in_turn
      test_instructions: |
        In this part you will see two photographs, one after the other.

        When the second appears, say whether they show the same person: {keys}.
blocked: [presentation]

sexes: [female, male]  # cells are face group x sex. The faces of a pair always share both
faces_per_cell: 16  # each face gives one same pair and one different pair
order: mixed  # or blocked, to test one face group at a time
fixation: 0.5  # a cross before each trial
# For a standard test, remove faces_per_cell and name your own list of trials:
# trial_list: lists/matching-test.csv

study_image: neutral  # the photograph on the left, or the first
test_image: day2  # the photograph on the right, or the second
study_duration: 1  # of the first photograph, when they come in turn
study_blank: 1  # and the wait for the second
# duration: 2  # the faces go after this long, and the answer is still awaited
blank: 0.5
break_every: 0  # trials between breaks; 0 for none

answer_by: keys  # or clicks
question: Are these the same person?
labels: [certain same, probably same, guess same, guess different, probably different, certain different]
# For no confidence, with the sides swapped for half of the people:
# labels: [same, different]
# keys: [f, j]
# counterbalance_keys: true

test_instructions: |
  In this part you will see two photographs side by side.

  Say whether they show the same person: {keys}.
