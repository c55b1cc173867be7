title: Picking each studied person out of a lineup, from another photograph
faces: {per_cell: 39, labels: [neutral, day2]}
short:
  choice: {faces_per_cell: 3, study_duration: 1, study_blank: 0.2, fixation: 0.2, retention: 2, blank: 0.2}
