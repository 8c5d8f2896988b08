# A core of cemented grains, 20 mm by 40 mm, is squeezed between platens until it fails. They are glued to its ends.
time: {step: 2e-5, end: 0.0065}
gravity: [0, 0, 0]
materials:
  rock: {density: 2650, friction: 0.5, bond_range: 4e-4,
         cement: {tensile_strength: 5e7, shear_strength: 5e7, friction: 0.5, youngs_modulus: 5e10}}
  steel: {density: 7800, friction: 0.5}
pairs:
  - {between: [rock, steel], bond_range: 1e-3, cement: {tensile_strength: 2e8, shear_strength: 2e8, youngs_modulus: 5e10}}
bodies:
  - {name: base, shape: {type: plane, normal: [0, 0, 1]}, material: steel}
  - {name: platen, shape: {type: plane, normal: [0, 0, -1]}, position: [0, 0, 0.04], material: steel,
     drive: {velocity: [0, 0, -0.02]}}
particles:
  - {name: rock, material: rock, shape: {type: sphere, radius: {uniform: [0.00075, 0.00125]}}, count: 1550,
     region: {type: cylinder, radius: 0.01, height: 0.04, position: [0, 0, 0.02]}}
measures:
  - {name: energy, type: energy}
output: {every: 0}
