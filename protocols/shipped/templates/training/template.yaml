title: Recognition before and after two days of training with names
faces: {per_cell: 40, labels: [neutral]}
short:
  pretest: {faces_per_cell: 2, study_duration: 1, study_blank: 0.2, fixation: 0.2, blank: 0.2, retention: 2}
  posttest: {faces_per_cell: 2, study_duration: 1, study_blank: 0.2, fixation: 0.2, blank: 0.2, retention: 2}
  training: {faces_per_group: 1, study_minimum: 1, training_1.cycles: 2, training_3.cycles: 1, test.cycles: 1}
