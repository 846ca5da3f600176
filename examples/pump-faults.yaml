# A made-up diagnosis network: three faults of a pump, and the alarms that they set off.
name: pump-faults
kind: network
directed: true
variables:
  bearing: [good, worn]
  filter: [clear, clogged]
  seal: [tight, leaking]
  flow: [normal, low]
  vibration: [quiet, alarm]
  heat: [quiet, alarm]
  pressure: [quiet, alarm]
  puddle: [dry, wet]
factors:
  - {scope: [bearing], table: [0.97, 0.03]}
  - {scope: [filter], table: [0.92, 0.08]}
  - {scope: [bearing, seal], table: [[0.98, 0.02], [0.8, 0.2]]}
  - {scope: [filter, seal, flow], table: [[0.98, 0.02], [0.5, 0.5], [0.2, 0.8], [0.05, 0.95]]}
  - {scope: [bearing, vibration], table: [[0.97, 0.03], [0.15, 0.85]]}
  - {scope: [bearing, flow, heat], table: [[0.99, 0.01], [0.6, 0.4], [0.4, 0.6], [0.1, 0.9]]}
  - {scope: [flow, pressure], table: [[0.98, 0.02], [0.1, 0.9]]}
  - {scope: [seal, puddle], table: [[0.99, 0.01], [0.3, 0.7]]}
