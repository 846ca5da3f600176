# Two regimes of the Nile's yearly flow at Aswan, in 10^8 cubic metres.
name: nile
kind: hmm
states: [high, low]
start: [0.5, 0.5]
transitions:
  - [0.97, 0.03]
  - [0.02, 0.98]
features:
  - type: gaussian
    fields: [flow]
    means: [[1100], [850]]
    variances: [[18000], [16000]]
