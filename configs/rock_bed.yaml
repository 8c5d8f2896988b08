# 10,000 angular stones fall into a pen and settle. For a larger bed, raise the count and the region's height.
time: {step: 0.005, end: 2}
materials:
  stone: {density: 2650, friction: 0.5}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: stone}
  - {name: east, shape: {type: plane, normal: [-1, 0, 0]}, position: [2, 0, 0], material: stone}
  - {name: west, shape: {type: plane, normal: [1, 0, 0]}, position: [-2, 0, 0], material: stone}
  - {name: north, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 2, 0], material: stone}
  - {name: south, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -2, 0], material: stone}
particles:
  - name: stones
    material: stone
    shape:
      type: hull
      points: [[0.11, 0.01, 0.02], [-0.1, 0.03, -0.01], [0.02, 0.09, 0.03], [-0.01, -0.09, 0.01],
               [0.01, 0.02, 0.08], [0.02, -0.01, -0.08], [0.07, -0.06, 0.04], [-0.06, 0.06, 0.05],
               [0.06, 0.06, -0.05], [-0.06, -0.05, -0.05], [-0.06, -0.04, 0.06], [0.07, -0.05, -0.04]]
    scale: {uniform: [0.85, 1.15]}
    count: 10000
    region: {type: box, min: [-2, -2, 0], max: [2, 2, 3.5]}
output: {every: 0.5}
