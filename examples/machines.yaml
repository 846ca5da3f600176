# A made-up machine that idles, runs, strains and fails, seen through two sensors and an error counter.
name: machines
kind: hmm
states: [idle, running, strained, failing]
start: [0.3, 0.65, 0.04, 0.01]
transitions:
  - [0.96, 0.04, 0, 0]
  - [0.015, 0.975, 0.01, 0]
  - [0.005, 0.04, 0.935, 0.02]
  - [0.05, 0, 0.01, 0.94]
features:
  - type: gaussian
    fields: [temperature, vibration]
    means: [[42, 0.8], [58, 2.2], [66, 3.2], [75, 4.6]]
    variances: [[49, 0.25], [49, 0.5], [56, 0.8], [81, 1.7]]
  - type: poisson
    fields: [errors]
    rates: [[0.02], [0.1], [0.5], [2]]
outliers: 0.001   # one wild reading moves no state
