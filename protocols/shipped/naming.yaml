# Learning names for faces: Byatt & Rhodes (2004). Times are in seconds.
task: naming
stimuli: faces-2004
sample: [30]  # people to simulate in each observer group
excludes: [similarity]  # its participants must not have done these

sexes: [male]  # [] takes faces whatever their sex
faces_per_group: 21
averages: true  # adds each group's morphed average
study_image: smiling
test_image: neutral

set_size: 4  # faces learned together in the first two phases
study_minimum: 3  # a face and its name stay at least this long
feedback_duration: 1
blank: 0.25
break_every: 132  # trials between breaks in the last two phases; 0 for none

training_1:
  cycles: 5  # the first shows each face with its name
  instructions: |
    You will learn the names of some people, a few at a time.

    First each face appears with its name. Study it, and click when you are ready to go on. Then the faces return, and you click the name that belongs to each. You will be told the right answer.
training_2:
  cycles: 2
  instructions: Now the same people return in new sets. Click the name that belongs to each face. You will be told the right answer.
training_3:
  cycles: 2
  instructions: |
    Now choose from all of the names. You will still be told the right answer.

    To find a name quickly, click its first letter: the names that start with it light up.
test:
  cycles: 6
  instructions: |
    Now comes the test, with different photographs of the same people.

    Click the name that belongs to each face, and guess if you are not sure. You will not be told the right answer.

study_prompt: Learn this name, then click to go on.
question: Who is this?
right: Right, this is {name}.
wrong: No, this is {name}.
# Faces take names from the start of this list, and practice faces take those left over.
names: [Adam, Alex, Ben, Bruno, Carl, Colin, Dan, Dylan, Eric, Evan, Felix, Fred, Gary, Glen, Henry, Hugo,
        Ian, Ivan, Jack, Joel, Keith, Kurt, Leo, Luke, Mark, Miles, Neil, Noah, Oscar, Owen, Paul, Pete,
        Ray, Ross, Sam, Simon, Ted, Tony, Victor, Vince, Wade, Will, York, Zack,
        Arlo, Dean, Kyle, Rick]
