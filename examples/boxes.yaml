# Coloured balls drawn from three boxes: the worked example of Li Hang, Statistical Learning Methods, chapter 10.
name: boxes
kind: hmm
states: [box1, box2, box3]
start: [0.2, 0.4, 0.4]
transitions: [[0.5, 0.2, 0.3], [0.3, 0.5, 0.2], [0.2, 0.3, 0.5]]
features:
  - type: categorical
    fields: [colour]
    symbols: [red, white]
    probabilities: [[0.5, 0.5], [0.4, 0.6], [0.7, 0.3]]
