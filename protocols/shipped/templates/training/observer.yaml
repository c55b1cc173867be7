# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  protocol:
    posttest: {other: {d_prime: 0.5}}  # training helps with other-group faces alone
