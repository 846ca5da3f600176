# Cleans up frames of an occupancy grid in which about one cell in ten is wrong.
name: floor
kind: ising
beta: 1.0
eta: 2.1
h: 0
