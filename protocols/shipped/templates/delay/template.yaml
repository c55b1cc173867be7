title: Recognition at once, and after a day's delay
faces: {per_cell: 34, labels: [neutral]}
short:
  immediate: {faces_per_cell: 2, study_duration: 1, study_blank: 0.2, fixation: 0.2, blank: 0.2, retention: 2}
  delayed: {faces_per_cell: 2, study_duration: 1, study_blank: 0.2, fixation: 0.2, blank: 0.2}
