# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  encoding:
    individuate: {other: {d_prime: 0.45}}
