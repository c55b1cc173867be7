# Simulated responders take these effects. They are guesses for a pilot or for power, and no findings.
effects:
  photograph:
    changed: {d_prime: -0.4, criterion: 0.2}  # fewer hits, and as many false alarms
