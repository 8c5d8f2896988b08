# A disc of the rock of uniaxial.yaml, 40 mm by 10 mm, is squeezed across its rim until it splits. Glue stands for the
# loading strips.
time: {step: 2e-5, end: 0.0065}
gravity: [0, 0, 0]
materials:
  rock: {density: 2650, friction: 0.5, bond_range: 4e-4,
         cement: {tensile_strength: 5e7, shear_strength: 5e7, friction: 0.5, youngs_modulus: 5e10}}
  steel: {density: 7800, friction: 0.5}
pairs:
  - {between: [rock, steel], bond_range: 1e-3, cement: {tensile_strength: 2e8, shear_strength: 2e8, youngs_modulus: 5e10}}
bodies:
  - {name: base, shape: {type: plane, normal: [1, 0, 0]}, position: [-0.02, 0, 0], material: steel}
  - {name: platen, shape: {type: plane, normal: [-1, 0, 0]}, position: [0.02, 0, 0], material: steel,
     drive: {velocity: [-0.02, 0, 0]}}
particles:
  - {name: rock, material: rock, shape: {type: sphere, radius: {uniform: [0.00075, 0.00125]}}, count: 1550,
     region: {type: cylinder, radius: 0.02, height: 0.01}}
output: {every: 0}
