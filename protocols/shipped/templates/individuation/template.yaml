title: Recognition after ordinary instructions, or after instructions to individuate
faces: {per_cell: 26, labels: [neutral]}
short:
  recognition: {faces_per_cell: 4, study_duration: 1, study_blank: 0.2, fixation: 0.2, retention: 2, blank: 0.2}
