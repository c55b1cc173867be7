title: Recognition of the same or of another photograph of each person
faces: {per_cell: 26, labels: [neutral, smiling]}
short:
  recognition: {faces_per_cell: 4, study_duration: 1, study_blank: 0.2, fixation: 0.2, retention: 2, blank: 0.2}
