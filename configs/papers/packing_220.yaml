# 220 spheres of 10 kg settle in a box of 20 m, from 40% of its volume. They are solid, so their
# moment of inertia is 10.24 kg m^2.
time: {step: 0.01, end: 5}
materials:
  grain: {density: 0.582843, friction: 0.4}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: grain}
  - {name: east, shape: {type: plane, normal: [-1, 0, 0]}, position: [20, 0, 0], material: grain}
  - {name: west, shape: {type: plane, normal: [1, 0, 0]}, material: grain}
  - {name: north, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 20, 0], material: grain}
  - {name: south, shape: {type: plane, normal: [0, 1, 0]}, material: grain}
particles:
  - name: bed
    material: grain
    shape: {type: sphere, radius: 1.6}
    count: 220
    region: {type: box, min: [0, 0, 0], max: [20, 20, 23.6]}
output: {every: 0}
