# Tells fraud from honest payments. It starts knowing nothing, and learns from labels as they come.
name: payments
kind: classifier
features:
  - {type: categorical, fields: [channel, country]}
  - {type: gaussian, fields: [amount]}
  - {type: poisson, fields: [attempts]}
labelWindow: 24h
