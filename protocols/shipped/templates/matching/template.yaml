title: Telling whether two photographs show one person, side by side and in turn
faces: {per_cell: 18, labels: [neutral, day2]}
short:
  matching: {faces_per_cell: 4, study_duration: 0.5, study_blank: 0.2, fixation: 0.2, blank: 0.2}
