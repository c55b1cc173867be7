# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  protocol:
    delayed: {d_prime: -0.5}  # for own-group and other-group faces alike
