# A slice of a mill of 3 m turns at 75% of its critical speed, with 35% of it filled by a bed of steel balls.
# bodies.csv has the liner's power.
time: {step: 0.002, end: 10}
materials:
  steel: {density: 7800, friction: 0.5, restitution: 0.3}
  smooth: {density: 7800, friction: 0}
bodies:
  - {name: liner, shape: {type: mesh, file: liner.obj}, material: steel, drive: {angular_velocity: [0, 1.918, 0]}}
  - {name: near, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.24, 0], material: smooth}
  - {name: far, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 0.24, 0], material: smooth}
particles:
  - {name: balls, material: steel, mass: 5450, shape: {type: sphere, radius: {uniform: [0.03, 0.045]}},
     region: {type: cylinder, radius: 1.41, height: 0.48, orientation: {axis: [1, 0, 0], degrees: 90}}}
measures:
  - {name: liner, type: surface, body: liner, archard: 1e-13, finnie: 1e-12, every: 5}
output: {every: 0.2}
