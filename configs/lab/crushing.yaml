# An oedometer: a uniform sand of 1 mm is packed in a periodic cell, and then squeezed along z until its grains break.
time: {step: 4e-6, end: 0.019}
gravity: [0, 0, 0]
materials:
  sand: {density: 2650, friction: 0.3, youngs_modulus: 7e10,
         crushing: {strength: 4e7, at_radius: 5e-4, weibull_modulus: 3.3, min_radius: 2.4e-4}}
domain: {min: [0, 0, 0], max: [0.008, 0.008, 0.009], periodic: [x, y, z], stress: {x: 1e5, y: 1e5, z: 1e5}}
particles:
  - {name: sand, material: sand, shape: {type: sphere, radius: {uniform: [0.00045, 0.00055]}}, count: 500,
     region: {type: box, min: [-0.0005, -0.0005, -0.0005], max: [0.0085, 0.0085, 0.0095]}}
measures:
  - {name: sample, type: region}
events:
  - {at: 0.004, set: {domain.stress: {}, domain.strain_rate: {z: -10}}}
output: {every: 0}
