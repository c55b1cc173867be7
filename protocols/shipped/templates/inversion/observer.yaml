# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  orientation:
    inverted: {d_prime: -0.4, speed: 0.9, own: {d_prime: -0.45}}  # own-group faces lose 0.85 in all
