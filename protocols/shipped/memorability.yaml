# Memorability and attractiveness ratings: O'Toole, Deffenbacher, Valentin & Abdi (1994), Experiment 2. Times are in seconds.
task: rating
stimuli: faces-1994
sample: [20]  # people to simulate in each observer group
excludes: [recognition, typicality, familiarity]  # its participants must not have done these

sexes: [female, male]  # cells are face group x sex; [] takes faces whatever their sex
faces_per_cell: 60

duration: 5
blank: 5
pace: fixed  # or self, where the last answer ends the trial
response_gap: 0.1  # an answer counts until this long before the next face
break_every: 60  # faces between breaks; 0 for none

instructions: |
  You will see a series of faces, one at a time, with two questions about each.

  First judge how easy the face would be to remember, then how attractive it is. Answer each with one of the keys that are shown under it. An arrow marks the question to answer.
  You may still answer after the face has gone, until the next one appears.
questions:
  - id: memorability
    text: How easy would this face be to remember?
    labels: [very hard, fairly hard, fairly easy, very easy]
  - id: attractiveness
    text: How attractive is this face?
    labels: [not at all, slightly, fairly, very]
