# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  presentation:
    simultaneous: {d_prime: 0.7, speed: 0.7}
