# Learning to tell people apart by name. It is run on both days, with the same names for the same faces.
# Times are in seconds.
task: naming
stimuli: faces-masked

sexes: [male]  # [] takes faces whatever their sex
faces_per_group: 6  # none of these is in the pre-test or the post-test
averages: false
study_image: neutral
test_image: neutral

set_size: 4  # faces learned together in the first two phases
study_minimum: 3  # a face and its name stay at least this long
feedback_duration: 1
blank: 0.25
break_every: 0  # trials between breaks in the last two phases; 0 for none

training_1:
  cycles: 3  # the first shows each face with its name
  instructions: |
    You will learn the names of some people, a few at a time. They are the same people on both days.

    First each face appears with its name. Study it, and click when you are ready to go on. Then the faces return, and you click the name that belongs to each. You will be told the right answer.
training_2:
  cycles: 1
  instructions: Now the same people return in new sets. Click the name that belongs to each face. You will be told the right answer.
training_3:
  cycles: 2
  instructions: Now choose from all of the names. You will still be told the right answer.
test:
  cycles: 2
  instructions: Click the name that belongs to each face, and guess if you are not sure. This time you will not be told the right answer.

study_prompt: Learn this name, then click to go on.
question: Who is this?
right: Right, this is {name}.
wrong: No, this is {name}.
# Faces take names from the start of this list, and practice faces take those left over.
names: [Adam, Ben, Carl, Dan, Eric, Fred, Gary, Henry, Ian, Jack, Keith, Leo, Mark, Neil, Oscar, Paul]
