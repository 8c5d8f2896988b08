# A semicircular arch of 27 stones, of radius 10 and thickness 1.1. The least thickness that stands is 1.067.
time: {step: 0.005, end: 8}
materials:
  stone: {density: 2300, friction: 0.7}
bodies:
  - {name: floor, shape: {type: plane, normal: [0, 0, 1]}, material: stone}
assemblies:
  - name: voussoir
    bodies:
      - name: stone
        material: stone
        shape:
          type: hull
          points: [[9.45, -2.5, 0.0], [9.45, 2.5, 0.0],
                   [10.55, -2.5, 0.0], [10.55, 2.5, 0.0],
                   [9.386102480661, -2.5, 1.097078038483], [9.386102480661, 2.5, 1.097078038483],
                   [10.478664674177, -2.5, 1.224780244021], [10.478664674177, 2.5, 1.224780244021]]
copies:
  - {name: arch, of: voussoir, count: 27, turn: {axis: [0, -1, 0], degrees: 6.666666666666667}}
solver: {tolerance: 1.0e-5}
output: {every: 0.25}
