# Typicality ratings: O'Toole, Deffenbacher, Valentin & Abdi (1994), Experiment 2. Times are in seconds.
task: rating
stimuli: faces-1994
sample: [25]  # people to simulate in each observer group
excludes: [recognition, familiarity, memorability]  # its participants must not have done these

sexes: [female, male]  # cells are face group x sex; [] takes faces whatever their sex
faces_per_cell: 60

duration: 5
blank: 5
pace: fixed  # or self, where the last answer ends the trial
response_gap: 0.1  # an answer counts until this long before the next face
break_every: 60  # faces between breaks; 0 for none

instructions: |
  You will see a series of faces, one at a time.

  Suppose that you had to meet each person at a busy railway station. Judge how hard the face would be to pick out of the crowd, and press one key: {keys}.
  You may still answer after the face has gone, until the next one appears.
block_instructions:  # {group} is replaced by the name of the block's face group
  own: For the next faces, picture a station in your own country.
  other: For the next faces, picture a station in the country that these people come from, so that the crowd is made up of people like them.
questions:
  - id: typicality
    text: How hard would this face be to pick out of the crowd?
    labels: [very easy, fairly easy, fairly hard, very hard]
