site_name: Talus
site_description: Millions of rigid bodies with exact frictional contact and joints, over MPI ranks
site_dir: build-site
strict: true
# The pages then open from a folder, without a server.
use_directory_urls: false
theme: {name: readthedocs, highlightjs: false}
nav:
  - index.md
  - tutorial.md
  - How-to guides: [building.md, running.md, results.md, python.md, protocols.md, plant.md, soil.md, machines.md, devices.md,
                    migrating.md, troubleshooting.md, contributing.md]
  - Reference: [scene.md, keys.md, laws.md, materials.md, joints.md, measures.md, solvers.md, files.md, library.md, glossary.md,
                references.md]
  - Explanation: [lab.md, benchmarks.md, speed.md, scaling.md, method.md, collision.md, architecture.md, experiments.md]
