
visits:  # run them with 'facespace run day1' and 'facespace run day2 --participant ID'
  day1:
    protocols: [immediate, delayed/study]  # delayed stops after its study list
    finished: That is all for today. Thank you! Please tell the experimenter, and come back tomorrow.
  day2:
    protocols: [delayed/test]
    after_hours: [20, 28]  # the earliest and the latest, from the end of day1
compare:  # the two protocols are the levels of one factor, and swap faces from person to person
  delay: {immediate: immediate, one day: delayed}
