
visits:  # run them with 'facespace run day1' and 'facespace run day2 --participant ID'
  day1:
    protocols: [pretest, training]
    finished: That is all for today. Thank you! Please tell the experimenter, and come back tomorrow.
  day2:
    protocols: [training, posttest]  # for more days of training, add visits between these two
    after_hours: [20, 28]  # the earliest and the latest, from the end of day1
compare:  # the two protocols are the levels of one factor, and swap faces from person to person
  time: {before: pretest, after: posttest}
# Practice at the test also raises scores. For a control group, give training.yaml a between factor: every
# protocol in the visits then has it, and a person keeps their level throughout.
