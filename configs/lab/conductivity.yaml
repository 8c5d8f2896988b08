# Steel beads of 2 mm are pressed between a hot floor and a cold lid. The heat capacity is a millionth of steel's, so
# that the steady flow, which does not depend on it, comes soon.
time: {step: 2e-4, end: 0.2}
gravity: [0, 0, 0]
materials:
  steel: {density: 7800, friction: 0.2, conductivity: 50, conduction_modulus: 2e11, poisson_ratio: 0.3, heat_capacity: 5e-4}
domain: {min: [0, 0, -0.01], max: [0.016, 0.016, 0.05], periodic: [x, y]}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: steel, temperature: 400}
  - {name: lid, shape: {type: plane, normal: [0, 0, -1]}, position: [0, 0, 0.036], material: steel, temperature: 300,
     stress: 1e3}
particles:
  - {name: beads, material: steel, shape: {type: sphere, radius: {uniform: [0.00095, 0.00105]}}, count: 1100, temperature: 350,
     region: {type: box, min: [-0.001, -0.001, 0], max: [0.017, 0.017, 0.036]}}
measures:
  - {name: floor, type: heat, body: floor}
  - {name: bed, type: region, region: {type: box, min: [0, 0, 0], max: [0.016, 0.016, 0.036]}, lid: lid}
output: {every: 0}
