# A ball waits on a shelf until a bed has settled, and then falls into it.
time: {step: 0.002, end: 0.75}
materials:
  glass: {density: 2500, friction: 0.3}
  ball: {density: 2200, friction: 0.3}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: glass}
  - {name: beaker, shape: {type: tube, radius: 0.1, height: 1}, material: glass, fixed: true}
  - {name: ball, shape: {type: sphere, radius: 0.025}, position: [0, 0, 0.22], material: ball}
joints:
  - {name: shelf, type: fixed, bodies: [ball, world]}
particles:
  - {name: bed, material: glass, shape: {type: sphere, radius: {uniform: [0.0045, 0.0055]}}, count: 3400,
     region: {type: cylinder, radius: 0.1, height: 0.125, position: [0, 0, 0.0625]}}
events:
  - {at: 0.2, remove: shelf}
output: {every: 0.2}
