# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  protocol:
    posttest: {d_prime: 0.2, other: {d_prime: 0.5}}  # practice helps with all faces, and training with others
