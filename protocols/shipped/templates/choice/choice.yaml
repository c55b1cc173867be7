# Can people pick the studied person out of several, and is that harder with another group's faces?
# Times are in seconds.
task: choice
stimuli: faces-masked
sample: [30, 30]  # people to simulate in each observer group

sexes: [female, male]  # cells are face group x sex. The faces of a lineup always share both
faces_per_cell: 36  # they make lineups of `alternatives` faces, and one face of each is studied
alternatives: 3  # from 2 to 8
order: mixed  # or blocked, to test one face group at a time
fixation: 0.5  # a cross before each trial
# For a standard test, remove faces_per_cell and name your own list of trials:
# trial_list: lists/memory-test.csv

study_image: neutral
study_duration: 3
study_blank: 0.5
retention: 30  # the timed break between study and test

test_image: day2  # another photograph, so that people must know the face and not the picture
# duration: 5  # the faces go after this long, and the answer is still awaited
blank: 0.5
break_every: 0  # trials between breaks; 0 for none

answer_by: keys  # or clicks
# keys: [f, g, h]  # from left to right, in place of 1, 2 and 3
question: Which of these people did you study?
confidence: [guessing, fairly sure, certain]  # remove this line to ask for the choice alone
confidence_question: How sure are you?

study_instructions: |
  You will see a series of faces, one at a time.

  Look at each one carefully and try to remember the person. Your memory for them will be tested later.
retention_text: Please rest. The memory test will start when the time is up.
test_instructions: |
  Now comes the memory test. Each time, you studied just one of the people shown, in another photograph.

  Press the key that is shown under that person ({keys}), and then say how sure you are.
  If you do not know, please guess.
