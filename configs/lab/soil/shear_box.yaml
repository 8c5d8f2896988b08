# A direct shear test under 100 kPa. The sample leaves its cell, so only its particles are taken, and it is seated
# anew: with this friction it is loose, and with none it is dense. Then the lower half slides by 2.5 mm.
time: {step: 4e-5, end: 0.07}
gravity: [0, 0, 0]
materials:
  sand: {density: 2650, friction: 0.4, youngs_modulus: 1e10, poisson_ratio: 0.2}
  steel: {density: 7800, friction: 0, youngs_modulus: 2e11, poisson_ratio: 0.3}
bodies:
  - {name: base, shape: {type: plane, normal: [0, 0, 1]}, position: [0, 0, -0.0085], material: sand, drive: {velocity: [0, 0, 0]}}
  - {name: lid, shape: {type: plane, normal: [0, 0, -1]}, position: [0, 0, 0.0085], material: sand, stress: 1e3, area: 1.44e-4,
     ignore: [pusher, follower, stop, upper], log: true}
  - {name: front, shape: {type: plane, normal: [0, 1, 0]}, position: [0, -0.006, 0], material: steel}
  - {name: back, shape: {type: plane, normal: [0, -1, 0]}, position: [0, 0.006, 0], material: steel}
  - {name: pusher, shape: {type: box, size: [0.008, 0.02, 0.008]}, position: [-0.01, 0, -0.0074], material: steel,
     drive: {velocity: [0, 0, 0]}}
  - {name: follower, shape: {type: box, size: [0.008, 0.02, 0.008]}, position: [0.01, 0, -0.0074], material: steel,
     drive: {velocity: [0, 0, 0]}}
  - {name: upper, shape: {type: box, size: [0.008, 0.02, 0.014]}, position: [-0.01, 0, 0.0036], material: steel, fixed: true, log: true}
  - {name: stop, shape: {type: box, size: [0.008, 0.02, 0.014]}, position: [0.01, 0, 0.0036], material: steel, fixed: true, log: true}
particles:
  - {name: sand, material: sand, from: prepare.run/states/loose}
measures:
  - {name: sample, type: region, every: 2e-4, lid: lid, region: {type: box, min: [-0.006, -0.006, -0.0085], max: [0.006, 0.006, 0.0085]}}
events:
  - {at: 0.012, set: {bodies.lid.stress: 1e5}}
  - name: shear
    at: 0.02
    set:
      materials.sand.friction: 0.5
      bodies.base.drive: {velocity: [0.05, 0, 0]}
      bodies.pusher.drive: {velocity: [0.05, 0, 0]}
      bodies.follower.drive: {velocity: [0.05, 0, 0]}
output: {every: 0}
